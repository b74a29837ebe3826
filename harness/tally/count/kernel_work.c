#include "harness/tally/count/kernel_work.h"

#include "harness/tally/count/estimate.h"
#include "harness/tally/count/pages.h"

#include "pub_tool_vki.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"

#include <asm/unistd.h>
#include <linux/mman.h>

enum kind { PLAIN, FILE_CALL, PATH_CALL, MAPPING, SOCKET_CALL, FOLDER_CHANGE, FLUSH, READS, WRITES, LISTS, KINDS };

static const UInt prices[KINDS] = {
    [PLAIN] = CYCLES_OF_CALL,
    [FILE_CALL] = CYCLES_OF_FILE_CALL,
    [PATH_CALL] = CYCLES_OF_PATH_CALL,
    [MAPPING] = CYCLES_OF_MAPPING_CALL,
    [SOCKET_CALL] = CYCLES_OF_SOCKET_CALL,
    [FOLDER_CHANGE] = CYCLES_OF_FOLDER_CHANGE,
    [FLUSH] = CYCLES_OF_FLUSH,
    [READS] = CYCLES_OF_CALL,
    [WRITES] = CYCLES_OF_CALL,
    [LISTS] = CYCLES_OF_FILE_CALL,
};

enum buffer { NO_BUFFER, ONE_BUFFER, VECTOR };

/* Any other call is plain. A transfer's descriptor is the argument of that number, and its buffer the next. */
// clang-format off
static const struct nature {
    UChar kind, descriptor, buffer;
} natures[] = {
    [__NR_read] = {READS, 0, ONE_BUFFER}, [__NR_pread64] = {READS, 0, ONE_BUFFER},
    [__NR_recvfrom] = {READS, 0, ONE_BUFFER}, [__NR_recvmsg] = {READS},
    [__NR_readv] = {READS, 0, VECTOR}, [__NR_preadv] = {READS, 0, VECTOR}, [__NR_preadv2] = {READS, 0, VECTOR},
    [__NR_write] = {WRITES}, [__NR_pwrite64] = {WRITES}, [__NR_writev] = {WRITES}, [__NR_pwritev] = {WRITES},
    [__NR_pwritev2] = {WRITES}, [__NR_sendto] = {WRITES}, [__NR_sendmsg] = {WRITES}, [__NR_sendfile] = {WRITES},
    [__NR_splice] = {WRITES, 2}, [__NR_copy_file_range] = {WRITES, 2},
    [__NR_getdents64] = {LISTS, 0, ONE_BUFFER},

    [__NR_close] = {FILE_CALL}, [__NR_ppoll] = {FILE_CALL}, [__NR_pselect6] = {FILE_CALL},
    [__NR_epoll_pwait] = {FILE_CALL}, [__NR_epoll_ctl] = {FILE_CALL}, [__NR_futex] = {FILE_CALL},
    [__NR_sched_yield] = {FILE_CALL}, [__NR_getrandom] = {FILE_CALL}, [__NR_rt_sigreturn] = {PATH_CALL},

    [__NR_openat] = {PATH_CALL}, [__NR_newfstatat] = {PATH_CALL}, [__NR_statx] = {PATH_CALL},
    [__NR_faccessat] = {PATH_CALL}, [__NR_readlinkat] = {PATH_CALL}, [__NR_chdir] = {PATH_CALL},
    [__NR_statfs] = {PATH_CALL}, [__NR_getxattr] = {PATH_CALL}, [__NR_lgetxattr] = {PATH_CALL},
    [__NR_execve] = {PATH_CALL}, [__NR_utimensat] = {PATH_CALL}, [__NR_fchmodat] = {PATH_CALL},
    [__NR_fchownat] = {PATH_CALL}, [__NR_kill] = {PATH_CALL}, [__NR_tgkill] = {PATH_CALL},

    [__NR_mmap] = {MAPPING}, [__NR_munmap] = {MAPPING}, [__NR_mremap] = {MAPPING}, [__NR_mprotect] = {MAPPING},
    [__NR_madvise] = {PATH_CALL}, [__NR_brk] = {PATH_CALL},

    [__NR_socket] = {SOCKET_CALL}, [__NR_socketpair] = {SOCKET_CALL}, [__NR_pipe2] = {SOCKET_CALL},
    [__NR_accept] = {SOCKET_CALL}, [__NR_accept4] = {SOCKET_CALL}, [__NR_shutdown] = {SOCKET_CALL},
    [__NR_sendmmsg] = {SOCKET_CALL}, [__NR_connect] = {FOLDER_CHANGE}, [__NR_ftruncate] = {SOCKET_CALL},

    [__NR_mkdirat] = {FOLDER_CHANGE}, [__NR_unlinkat] = {FOLDER_CHANGE}, [__NR_renameat] = {FOLDER_CHANGE},
    [__NR_renameat2] = {FOLDER_CHANGE}, [__NR_linkat] = {FOLDER_CHANGE}, [__NR_symlinkat] = {FOLDER_CHANGE},

    [__NR_fsync] = {FLUSH}, [__NR_fdatasync] = {FLUSH}, [__NR_sync] = {FLUSH}, [__NR_syncfs] = {FLUSH},
    [__NR_msync] = {FLUSH},
#ifdef VGA_amd64
    [__NR_poll] = {FILE_CALL}, [__NR_select] = {FILE_CALL}, [__NR_epoll_wait] = {FILE_CALL},
    [__NR_open] = {PATH_CALL}, [__NR_stat] = {PATH_CALL}, [__NR_lstat] = {PATH_CALL}, [__NR_access] = {PATH_CALL},
    [__NR_readlink] = {PATH_CALL}, [__NR_chmod] = {PATH_CALL}, [__NR_pipe] = {SOCKET_CALL},
    [__NR_creat] = {FOLDER_CHANGE}, [__NR_mkdir] = {FOLDER_CHANGE}, [__NR_rmdir] = {FOLDER_CHANGE},
    [__NR_unlink] = {FOLDER_CHANGE}, [__NR_rename] = {FOLDER_CHANGE}, [__NR_link] = {FOLDER_CHANGE},
    [__NR_symlink] = {FOLDER_CHANGE},
#endif
};
// clang-format on

void kernel_work_start(void)
{
    estimate_add(COST_TASKS, CYCLES_OF_EXEC);
}

Bool kernel_work_reads_clock(UWord number)
{
#ifdef __NR_time
    if (number == __NR_time)
        return True;
#endif
    return number == __NR_clock_gettime || number == __NR_gettimeofday || number == __NR_getcpu;
}

static void touch_buffers(const struct system_call *call, enum buffer buffer)
{
    if (buffer == ONE_BUFFER)
        pages_touch(call->arguments[1], call->result);
    const struct vki_iovec *piece = (const struct vki_iovec *)call->arguments[1];
    for (SizeT left = call->result; buffer == VECTOR && left; left -= VG_MIN(left, piece->iov_len), piece++)
        pages_touch((Addr)piece->iov_base, VG_MIN(left, piece->iov_len));
}

static void charge_transfer(const struct system_call *call, struct nature nature)
{
    struct vg_stat file;
    if (call->result <= 0 || VG_(fstat)(call->arguments[nature.descriptor], &file) != 0)
        return;
    Bool writes = nature.kind == WRITES, is_channel = VKI_S_ISFIFO(file.mode) || VKI_S_ISSOCK(file.mode);
    UInt price = writes ? CYCLES_OF_WRITING : CYCLES_OF_READING;
    if (nature.kind == LISTS)
        price = CYCLES_OF_LISTING;
    else if (is_channel)
        price = CYCLES_OF_PIPING;
    else if (writes && VKI_S_ISCHR(file.mode))
        return;
    estimate_add(COST_COPIES, call->result * price / 1024);
    if (writes)
        estimate_add(COST_SYSCALLS, VKI_S_ISSOCK(file.mode) ? CYCLES_OF_SOCKET_CALL : CYCLES_OF_FILE_CALL);
    touch_buffers(call, nature.buffer);
}

static void follow_break(Addr end)
{
    static Addr last_end;
    if (end < last_end)
        pages_return(VG_ROUNDUP(end, PAGE_BYTES), VG_ROUNDUP(last_end, PAGE_BYTES) - VG_ROUNDUP(end, PAGE_BYTES));
    last_end = end;
}

static void follow_mapping(const struct system_call *call)
{
    const UWord *argument = call->arguments;
    Addr start = call->result;
    if (call->number == __NR_mmap) {
        pages_return(start, argument[1]);
        if (argument[3] & (MAP_POPULATE | MAP_LOCKED))
            pages_touch(start, argument[1]);
    } else if (call->number == __NR_munmap) {
        pages_return(argument[0], argument[1]);
    } else if (call->number == __NR_madvise) {
        if (argument[2] == MADV_DONTNEED || argument[2] == MADV_FREE || argument[2] == MADV_REMOVE)
            pages_return(argument[0], argument[1]);
    } else if (call->number == __NR_mremap) {
        SizeT kept = VG_ROUNDUP(VG_MIN(argument[1], argument[2]), PAGE_BYTES);
        if (start != argument[0])
            pages_move(argument[0], start, kept);
        if (argument[1] > kept)
            pages_return(argument[0] + kept, argument[1] - kept);
    } else if (call->number == __NR_brk) {
        follow_break(start);
    }
}

/* A child pays for its own making and ending, so that a parent which waits for it does too. */
static void charge_new_task(const struct system_call *call)
{
    UWord flags = call->number == __NR_clone ? call->arguments[0] : 0;
    Bool is_task = call->number == __NR_clone;
#ifdef __NR_fork
    is_task |= call->number == __NR_fork || call->number == __NR_vfork;
    flags |= call->number == __NR_vfork ? VKI_CLONE_VM | VKI_CLONE_VFORK : 0;
#endif
    if (!is_task)
        return;
    estimate_add(COST_TASKS, flags & VKI_CLONE_VM ? CYCLES_OF_THREAD : CYCLES_OF_FORK);
    if (!(flags & VKI_CLONE_VM) && call->result)
        estimate_add(COST_FAULTS, pages_own() * CYCLES_OF_FORKED_PAGE);
}

static Bool creates_file(const struct system_call *call)
{
    return call->number == __NR_openat && (call->arguments[2] & VKI_O_CREAT) &&
           (call->arguments[2] & (VKI_O_EXCL | VKI_O_TRUNC));
}

void kernel_work_charge(const struct system_call *call)
{
    if (kernel_work_reads_clock(call->number)) {
        estimate_add(COST_SYSCALLS, CYCLES_OF_CLOCK_READ);
        return;
    }
    if (estimate_observer.system_call)
        estimate_observer.system_call(call->number);
    struct nature nature = call->number < sizeof natures / sizeof *natures ? natures[call->number] : (struct nature){0};
    estimate.calls++;
    estimate_add(COST_SYSCALLS, prices[nature.kind] + (call->waited ? CYCLES_OF_SWITCH : 0));
    /* Its result is the register of the code that was interrupted. */
    if (call->result < 0 || call->number == __NR_rt_sigreturn)
        return;
    if (nature.kind >= READS)
        charge_transfer(call, nature);
    if (creates_file(call))
        estimate_add(COST_SYSCALLS, CYCLES_OF_FOLDER_CHANGE);
    follow_mapping(call);
    charge_new_task(call);
}
