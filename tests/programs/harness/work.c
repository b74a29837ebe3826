/* Does what its arguments say, in order; a number spins that many times. The default is to spin SPINS times. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef SPINS
#define SPINS 100000
#endif

__attribute__((noinline)) static void spin(long times)
{
    for (volatile long i = 0; i < times; i++)
        continue;
}

static void *spin_in_thread(void *unused)
{
    spin(SPINS);
    return unused;
}

static void start_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, spin_in_thread, NULL);
    pthread_join(thread, NULL);
}

/* The child goes on with the remaining arguments. */
static void fork_and_wait(void)
{
    if (fork()) {
        wait(NULL);
        exit(0);
    }
}

static void fork_and_leave(void)
{
    if (fork())
        exit(0);
}

static void become_true(void)
{
    execl("/bin/true", "true", (char *)NULL);
}

static void kill_busy_child(void)
{
    int ready[2];
    char byte = 0;
    if (pipe(ready))
        abort();
    pid_t child = fork();
    if (!child) {
        dup2(ready[1], STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c", "echo; while :; do :; done", (char *)NULL);
    }
    if (read(ready[0], &byte, 1) == 1)
        kill(child, SIGKILL);
    wait(NULL);
}

__attribute__((noinline)) static void crash(void)
{
    raise(SIGSEGV);
    puts("unreachable, but it keeps this frame on the stack");
}

static void write_wildly(void)
{
    volatile char *constant = (char *)"constant";
    *constant = 0;
}

static void spin_randomly(void)
{
    unsigned short number = 0;
    if (getrandom(&number, sizeof number, 0) > 0)
        spin(number);
}

static void spin_by_clock(clockid_t clock, long nanoseconds)
{
    struct timespec start, now;
    clock_gettime(clock, &start);
    do {
        spin(1000);
        clock_gettime(clock, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000000000L + now.tv_nsec - start.tv_nsec < nanoseconds);
}

static void spin_for_a_while(void)
{
    spin_by_clock(CLOCK_MONOTONIC, 5000000);
}

/* Load on the machine does not change how often this one turns. */
static void spin_for_cpu_time(void)
{
    spin_by_clock(CLOCK_PROCESS_CPUTIME_ID, 300000000);
}

static void time_each_turn(void)
{
    for (int i = 0; i < 1000; i++)
        spin_by_clock(CLOCK_MONOTONIC, 0);
}

/* Times a short loop, then runs for what it takes to be 20 ms without looking at the clock again. */
static void calibrate_and_spin(void)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    spin(SPINS);
    clock_gettime(CLOCK_MONOTONIC, &end);
    spin(SPINS * 20000000L / ((end.tv_sec - start.tv_sec) * 1000000000L + end.tv_nsec - start.tv_nsec));
}

static void fill_cache_once(void)
{
    if (!access("cache", F_OK))
        return;
    spin(SPINS);
    fclose(fopen("cache", "w"));
}

static void use_unknown_instruction(void)
{
#ifdef __x86_64__
    /* vpxord zmm0, zmm0, zmm0 */
    __asm__ volatile(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0" ::: "xmm0");
#endif
}

static const struct {
    const char *name;
    void (*act)(void);
} actions[] = {
    {"thread", start_thread},
    {"fork", fork_and_wait},
    {"leave", fork_and_leave},
    {"exec", become_true},
    {"kill", kill_busy_child},
    {"crash", crash},
    {"random", spin_randomly},
    {"clock", spin_for_a_while},
    {"cache", fill_cache_once},
    {"calibrate", calibrate_and_spin},
    {"avx512", use_unknown_instruction},
    {"wild", write_wildly},
    {"abort", abort},
    {"budget", spin_for_cpu_time},
    {"timed", time_each_turn},
};

int main(int argc, char **argv)
{
    if (argc == 1)
        spin(SPINS);
    for (int i = 1; i < argc; i++) {
        spin(strtol(argv[i], NULL, 10));
        for (size_t j = 0; j < sizeof actions / sizeof *actions; j++)
            if (!strcmp(argv[i], actions[j].name))
                actions[j].act();
    }
    return 0;
}
