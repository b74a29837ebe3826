#include "harness/tally/world/system_files.h"

#include "harness/tally/run/causes.h"
#include "harness/tally/run/identity.h"
#include "harness/tally/run/model.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/world/entropy.h"
#include "harness/tally/world/manifest.h"
#include "harness/tally/world/process_files.h"

#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"

#include <linux/memfd.h>

#define QUOTED(text) #text
#define TEXT_OF(number) QUOTED(number)
#define MEMORY_LINE(name) name ": " TEXT_OF(MEMORY_KILOBYTES) " kB\n"
#define MOUNTS "/dev/root / ext4 rw 0 0\nproc /proc proc rw 0 0\nsysfs /sys sysfs rw 0 0\ntmpfs /dev/shm tmpfs rw 0 0\n"

static void append_file(XArray *text, const HChar *path)
{
    HChar buffer[4096];
    manifest_note_name("c", path);
    Int fd = kernel(__NR_openat, AT_FDCWD, path, O_RDONLY);
    for (Word size; (size = kernel(__NR_read, fd, buffer, sizeof buffer)) > 0;)
        VG_(addBytesToXA)(text, buffer, size);
    kernel(__NR_close, fd);
}

/* Our user comes first, so that finding it costs the same whoever else has an account. */
static void write_users(XArray *text)
{
    VG_(xaprintf)(text, USER_NAME ":x:%d:%d::%s:/bin/sh\n", USER_ID, USER_ID, run->home[0] ? run->home : "/");
    append_file(text, "/etc/passwd");
}

static void write_groups(XArray *text)
{
    VG_(xaprintf)(text, USER_NAME ":x:%d:\n", USER_ID);
    append_file(text, "/etc/group");
}

static void write_processor(XArray *text, Long number)
{
    VG_(xaprintf)
    (text,
     "processor\t: %lld\nmodel name\t: simulated\ncpu MHz\t\t: 1000.000\nphysical id\t: 0\n"
     "siblings\t: %lld\ncore id\t\t: %lld\ncpu cores\t: %lld\n",
     number, pin_options.cpus, number, pin_options.cpus);
#ifdef VGA_amd64
    VexArchInfo host;
    VG_(machine_get_VexArchInfo)(NULL, &host);
    const HChar *newer = " pni pclmulqdq ssse3 fma cx16 sse4_1 sse4_2 movbe popcnt aes xsave avx f16c bmi1 avx2 bmi2";
    VG_(xaprintf)
    (text, "flags\t\t: fpu tsc cx8 cmov mmx fxsr sse sse2 lm%s\n\n", host.hwcaps & VEX_HWCAPS_AMD64_AVX2 ? newer : "");
#else
    VG_(xaprintf)(text, "Features\t: fp asimd\n\n");
#endif
}

static void write_processors(XArray *text)
{
    for (Long number = 0; number < pin_options.cpus; number++)
        write_processor(text, number);
}

static void write_processor_range(XArray *text)
{
    if (pin_options.cpus > 1)
        VG_(xaprintf)(text, "0-");
    VG_(xaprintf)(text, "%lld\n", pin_options.cpus - 1);
}

static void write_uptime(XArray *text)
{
    Long hundredths = clock_read(UPTIME_CLOCKS, USER_TICK) / USER_TICK;
    VG_(xaprintf)(text, "%lld.%02lld 0.00\n", hundredths / 100, hundredths % 100);
}

static void write_statistics(XArray *text)
{
    const HChar *times = "0 0 0 0 0 0 0 0 0 0";
    VG_(xaprintf)(text, "cpu  %s\n", times);
    for (Long number = 0; number < pin_options.cpus; number++)
        VG_(xaprintf)(text, "cpu%lld %s\n", number, times);
    VG_(xaprintf)(text, "btime %lld\n", (CLOCK_EPOCH - CLOCK_UPTIME) / SECOND);
}

static void write_uuid(XArray *text)
{
    UShort part[8];
    kernel(__NR_getrandom, part, sizeof part, 0);
    entropy_replace(part, sizeof part);
    VG_(xaprintf)
    (text, "%04x%04x-%04x-4%03x-8%03x-%04x%04x%04x\n", part[0], part[1], part[2], part[3] & 0xfffU, part[4] & 0xfffU,
     part[5], part[6], part[7]);
}

static const struct stand_in {
    const HChar *path, *text;
    void (*write)(XArray *text);
} stand_ins[] = {
    {"/etc/passwd", .write = write_users},
    {"/etc/group", .write = write_groups},
    {"/etc/hostname", .text = HOST_NAME "\n"},
    {"/proc/cpuinfo", .write = write_processors},
    {"/proc/uptime", .write = write_uptime},
    {"/proc/stat", .write = write_statistics},
    {"/proc/loadavg", .text = "0.00 0.00 0.00 1/1 1\n"},
    {"/proc/meminfo", .text = MEMORY_LINE("MemTotal") MEMORY_LINE("MemFree")
                          MEMORY_LINE("MemAvailable") "Buffers: 0 kB\nCached: 0 kB\nSwapTotal: 0 kB\nSwapFree: 0 kB\n"},
    {"/proc/version", .text = "Linux version " KERNEL_RELEASE " #1\n"},
    {"/proc/filesystems", .text = "nodev\tsysfs\nnodev\ttmpfs\nnodev\tproc\n\text4\n"},
    {"/proc/mounts", .text = MOUNTS},
    {"/proc/self/mounts", .text = MOUNTS},
    {"/proc/self/mountinfo", .text = "1 1 8:1 / / rw - ext4 /dev/root rw\n"},
    {"/proc/self/cgroup", .text = "0::/\n"},
    {"/proc/self/maps", .write = process_files_write_maps},
    {"/proc/self/stat", .write = process_files_write_stat},
    {"/proc/self/statm", .write = process_files_write_memory},
    {"/proc/self/status", .write = process_files_write_status},
    {"/proc/self/comm", .write = process_files_write_name},
    {"/proc/self/cmdline", .write = process_files_write_arguments},
    {"/proc/self/environ", .write = process_files_write_environment},
    {"/proc/self/auxv", .write = process_files_write_auxiliary_vector},
    {"/proc/sys/kernel/random/uuid", .write = write_uuid},
    {"/proc/sys/kernel/random/boot_id", .text = "00000000-0000-4000-8000-000000000000\n"},
    {"/proc/sys/kernel/hostname", .text = HOST_NAME "\n"},
    {"/proc/sys/kernel/osrelease", .text = KERNEL_RELEASE "\n"},
    {"/proc/sys/kernel/ngroups_max", .text = "65536\n"},
    {"/proc/sys/kernel/cap_last_cap", .text = "40\n"},
    {"/proc/sys/net/core/somaxconn", .text = "4096\n"},
    {"/proc/sys/vm/max_map_count", .text = "65530\n"},
    {"/proc/sys/vm/overcommit_memory", .text = "0\n"},
    {"/sys/devices/system/cpu/online", .write = write_processor_range},
    {"/sys/devices/system/cpu/possible", .write = write_processor_range},
    {"/sys/devices/system/cpu/present", .write = write_processor_range},
};

/* Many machines lack these, so programs do without. */
static const HChar *const hidden[] = {
    "/sys/devices/system/cpu",
    "/sys/devices/system/node",
    "/sys/fs/cgroup",
    "/sys/fs/selinux",
    "/sys/kernel/mm",
    "/proc/sys/crypto",
    "/proc/cgroups",
    "/dev/tty",
    "/sys/devices/system/clocksource",
    "/proc/self/coredump_filter",
};

/* Writes @path with this process called "self", and any other number as N. */
static void generalize(const HChar *path, HChar *general, Int size)
{
    HChar *rest = NULL;
    Long id = starts_with(path, "/proc/") ? VG_(strtoll10)(path + VG_(strlen)("/proc/"), &rest) : 0;
    if (id == 0)
        VG_(snprintf)(general, size, "%s", path);
    else
        VG_(snprintf)(general, size, "/proc/%s%s", identity_to_real(id) == process->real_id ? "self" : "N", rest);
    HChar *thread = VG_(strstr)(general, "/task/");
    if (thread)
        thread[VG_(strlen)("/task")] = '\0';
}

static const struct stand_in *find(const HChar *path)
{
    HChar general[64];
    if (!starts_with(path, "/proc/") && !starts_with(path, "/sys/") && !starts_with(path, "/etc/"))
        return NULL;
    generalize(path, general, sizeof general);
    for (UInt i = 0; i < LENGTH(stand_ins); i++)
        if (VG_STREQ(general, stand_ins[i].path))
            return &stand_ins[i];
    return NULL;
}

Int system_files_open(const HChar *path, Int flags)
{
    const struct stand_in *stand_in = flags & (O_ACCMODE | O_DIRECTORY | O_PATH) ? NULL : find(path);
    if (!stand_in)
        return -1;
    XArray *text = VG_(newXA)(VG_(malloc), "pin.text", VG_(free), 1);
    if (stand_in->write)
        stand_in->write(text);
    else
        VG_(xaprintf)(text, "%s", stand_in->text);

    void *bytes;
    Word size;
    VG_(getContentsXA_UNSAFE)(text, &bytes, &size);
    Int fd = kernel(__NR_memfd_create, "pinned", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
    kernel(__NR_pwrite64, fd, bytes, size, 0);
    VG_(deleteXA)(text);
    return fd;
}

Bool system_files_hide(const HChar *path)
{
    for (UInt i = 0; i < LENGTH(hidden); i++)
        if (path_is_within(path, hidden[i]))
            return !find(path);
    return False;
}

void system_files_note_unpinned(const HChar *path)
{
    HChar general[128];
    generalize(path, general, sizeof general);
    if (!VG_STREQ(general, "/proc/self/fd"))
        causes_add(general);
}

Bool system_files_is_descriptor(const HChar *path)
{
    HChar general[64];
    generalize(path, general, sizeof general);
    return starts_with(general, "/proc/self/fd/") || starts_with(general, "/dev/fd/") || starts_with(path, "/dev/std");
}

Bool system_files_is_executable(const HChar *path)
{
    HChar general[64];
    generalize(path, general, sizeof general);
    return VG_STREQ(general, "/proc/self/exe");
}

Bool system_files_is_shared_directory(const HChar *path)
{
    static const HChar *const shared[] = {"/", "/tmp", "/var/tmp", "/dev", "/dev/shm", "/dev/pts", "/run"};
    for (UInt i = 0; i < LENGTH(shared); i++)
        if (VG_STREQ(path, shared[i]))
            return True;
    return False;
}
