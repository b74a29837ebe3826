/* Prints what a program can learn about its caller, and does an amount of work that depends on it. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "cases.h"

#include <dirent.h>
#include <fcntl.h>
#include <pwd.h>
#include <sched.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#define SHOW(value) show(#value, (unsigned long)(value))

static void show(const char *name, unsigned long value)
{
    printf("%s %lu\n", name, value);
    spin(value % 1009);
}

static void show_file(const char *path)
{
    FILE *file = fopen(path, "r");
    CHECK(file != NULL);
    for (int byte; (byte = getc(file)) != EOF;)
        putchar(byte);
    fclose(file);
}

static void entropy(void)
{
    unsigned long value = 0, halves[2];
    CHECK(getrandom(&value, sizeof value, 0) == sizeof value);
    SHOW(value);
    int fd = dup(open("/dev/urandom", O_RDONLY));
    CHECK(read(fd, &value, sizeof value) == sizeof value);
    SHOW(value);
    struct iovec parts[] = {{&halves[0], sizeof value}, {&halves[1], sizeof value}};
    CHECK(readv(open("/dev/random", O_RDONLY), parts, 2) == sizeof halves);
    SHOW(halves[0] ^ halves[1]);
    SHOW(((unsigned long *)getauxval(AT_RANDOM))[1]);
    SHOW(getauxval(AT_RANDOM));
    show_file("/proc/sys/kernel/random/uuid");
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        __asm__ volatile("rdrand %0" : "=r"(value));
    SHOW(value);
#endif
}

static void clocks(void)
{
    struct timeval day;
    struct rusage usage;
    struct tms spent;
    for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_BOOTTIME; clock++)
        SHOW(now(clock));
    usleep(1000);
    gettimeofday(&day, NULL);
    getrusage(RUSAGE_SELF, &usage);
    SHOW(day.tv_usec + time(NULL) + times(&spent));
    SHOW(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec + usage.ru_maxrss + usage.ru_minflt);
    show_file("/proc/uptime");
#ifdef __x86_64__
    unsigned processor;
    SHOW(__builtin_ia32_rdtsc());
    SHOW(__builtin_ia32_rdtscp(&processor));
    SHOW(processor);
#endif
}

static void show_sender(int signal, siginfo_t *information, void *context)
{
    (void)context;
    SHOW(signal + information->si_pid + information->si_uid + information->si_utime);
}

static void identity(void)
{
    SHOW(getpid() + gettid() + getppid() + getpgrp() + getsid(0));
    SHOW(getuid() + geteuid() + getgid() + getgroups(0, NULL) + getauxval(AT_UID));
    puts(getpwuid(getuid())->pw_name);
    fflush(stdout);
    sigaction(SIGCHLD, &(struct sigaction){.sa_sigaction = show_sender, .sa_flags = SA_SIGINFO}, NULL);
    pid_t child = fork();
    if (child == 0)
        _exit(getpid() % 100);
    int status;
    struct rusage usage;
    SHOW(wait4(child, &status, 0, &usage));
    SHOW(status + usage.ru_utime.tv_usec + usage.ru_minflt);
}

static void machine(void)
{
    static const char *const files[] = {"/proc/self/maps", "/proc/self/stat", "/proc/self/status", "/proc/self/statm",
                                        "/proc/cpuinfo",   "/proc/meminfo",   "/proc/loadavg",     "/proc/stat"};
    struct sysinfo system;
    struct utsname names;
    struct statfs disk;
    cpu_set_t allowed;
    sysinfo(&system);
    uname(&names);
    statfs(".", &disk);
    sched_getaffinity(0, sizeof allowed, &allowed);
    SHOW(system.freeram + system.uptime + system.procs + disk.f_bfree);
    SHOW(CPU_COUNT(&allowed) + sched_getcpu() + sysconf(_SC_NPROCESSORS_ONLN) + getpriority(PRIO_PROCESS, 0));
    SHOW(&names);
#ifdef __x86_64__
    unsigned leaf[4];
    __cpuid_count(7, 0, leaf[0], leaf[1], leaf[2], leaf[3]);
    printf("rdseed %d\n", (leaf[1] & bit_RDSEED) != 0);
#endif
    puts(names.nodename);
    for (size_t i = 0; i < LENGTH(files); i++)
        show_file(files[i]);
}

static void files(void)
{
    close(creat("new", 0600));
    DIR *directory = opendir(".");
    CHECK(directory != NULL);
    for (const struct dirent *entry; (entry = readdir(directory));) {
        struct stat status;
        struct statx extended;
        CHECK(lstat(entry->d_name, &status) == 0 && statx(AT_FDCWD, entry->d_name, 0, STATX_ALL, &extended) == 0);
        puts(entry->d_name);
        SHOW(entry->d_ino + entry->d_off + status.st_ino + status.st_dev + status.st_uid + status.st_mode);
        SHOW(status.st_mtime + status.st_mtim.tv_nsec + status.st_ctim.tv_nsec + status.st_atim.tv_nsec);
        SHOW(extended.stx_ino + extended.stx_mtime.tv_nsec + extended.stx_btime.tv_nsec + extended.stx_blocks);
    }
    closedir(directory);
    unlink("new");
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(entropy), CASE(clocks), CASE(identity), CASE(machine), CASE(files)};
    return run_case(cases, LENGTH(cases), argc > 1 ? argv[1] : NULL);
}
