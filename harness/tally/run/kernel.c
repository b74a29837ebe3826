#include "harness/tally/run/kernel.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_vki.h"

#include <linux/resource.h>

/* Valgrind keeps the last 12 descriptors below the real limit from the program. */
enum { RESERVED_FDS = 12 };

Word kernel_call(UWord number, UWord a, UWord b, UWord c, UWord d, UWord e, UWord f)
{
#ifdef VGA_amd64
    register UWord r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#else
    register UWord x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    register UWord x4 __asm__("x4") = e, x5 __asm__("x5") = f, x8 __asm__("x8") = number;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8) : "memory");
    return x0;
#endif
}

Long kernel_clock(Int clock)
{
    struct timespec time = {0};
    kernel(__NR_clock_gettime, clock, &time);
    return nanoseconds_from(time.tv_sec, time.tv_nsec);
}

void kernel_path_of(Int fd, HChar path[PATH_MAX])
{
    HChar link[40];
    VG_(sprintf)(link, "/proc/self/fd/%d", fd);
    Word length = kernel(__NR_readlinkat, AT_FDCWD, link, path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
}

Word kernel_list(Int fd, XArray *names)
{
    static ULong buffer[4096];
    Word size;
    while ((size = kernel(__NR_getdents64, fd, buffer, sizeof buffer)) > 0) {
        for (Word offset = 0; offset < size;) {
            const struct kernel_entry *entry = (void *)((UChar *)buffer + offset);
            offset += entry->size;
            names_add(names, entry->name);
        }
    }
    return size;
}

Bool kernel_same_file(const struct stat *first, const struct stat *second)
{
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

Int kernel_last_fd(void)
{
    struct rlimit limit = {0};
    kernel(__NR_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    return limit.rlim_cur - 1;
}

Int kernel_first_private_fd(void)
{
    return kernel_last_fd() + 1 - RESERVED_FDS;
}

static void *if_allowed(Addr address, SizeT size, UInt access)
{
    return address + size >= address && VG_(am_is_valid_for_client)(address, size, access) ? (void *)address : NULL;
}

void *program_memory(Addr address, SizeT size)
{
    return if_allowed(address, size, VKI_PROT_READ);
}

void *program_writable(Addr address, SizeT size)
{
    return if_allowed(address, size, VKI_PROT_WRITE);
}

const HChar *program_string(Addr address)
{
    for (Addr at = address; program_memory(at, 1);) {
        SizeT left_in_page = 4096 - at % 4096;
        if (VG_(strnlen)((const HChar *)at, left_in_page) < left_in_page)
            return (const HChar *)address;
        at += left_in_page;
    }
    return NULL;
}

Long nanoseconds_from(Long seconds, Long nanoseconds)
{
    const Long century = 100LL * 365 * 24 * 3600;
    return (seconds > century ? century : seconds < -century ? -century : seconds) * SECOND + nanoseconds;
}

struct timespec timespec_from(Long nanoseconds)
{
    Long fraction = (nanoseconds % SECOND + SECOND) % SECOND;
    return (struct timespec){(nanoseconds - fraction) / SECOND, fraction};
}

struct timeval timeval_from(Long nanoseconds)
{
    struct timespec time = timespec_from(nanoseconds);
    return (struct timeval){time.tv_sec, time.tv_nsec / 1000};
}

Bool starts_with(const HChar *text, const HChar *prefix)
{
    return VG_(strncmp)(text, prefix, VG_(strlen)(prefix)) == 0;
}

Bool path_is_within(const HChar *path, const HChar *directory)
{
    SizeT length = VG_(strlen)(directory);
    return length > 0 && starts_with(path, directory) && (path[length] == '/' || path[length] == '\0');
}

const HChar *path_last_name(const HChar *path)
{
    const HChar *slash = VG_(strrchr)(path, '/');
    return slash ? slash + 1 : path;
}

Bool path_ends_in_slash(const HChar *path)
{
    return path[0] && !path_last_name(path)[0];
}

ULong scramble(ULong value)
{
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}
