/* Asks for more than Valgrind gives unasked, or shows what the simulated machine does. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "cases.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_barrier_t barrier;

static void *meet(void *unused)
{
    pthread_barrier_wait(&barrier);
    return unused;
}

static void many_threads(void)
{
    static pthread_t threads[1100];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    pthread_barrier_init(&barrier, NULL, LENGTH(threads));
    for (size_t i = 0; i < LENGTH(threads); i++)
        CHECK(pthread_create(&threads[i], &small, meet, NULL) == 0);
    for (size_t i = 0; i < LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
}

static int descend(int depth)
{
    volatile char frame[4096];
    frame[0] = 1;
    return depth ? descend(depth - 1) + frame[0] : 0;
}

static void deep_stack(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = 64 << 20;
    CHECK(setrlimit(RLIMIT_STACK, &limit) == 0 && descend(6000) == 6000);
}

static void fewer_files(void)
{
    struct rlimit limit = {100, 200};
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0);
    CHECK(limit.rlim_cur == 100 && limit.rlim_max == 200);
}

static void huge_reservation(void)
{
    CHECK(mmap(NULL, 1UL << 40, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED);
}

static void new_system_call(void)
{
    struct open_how how = {.flags = O_RDONLY};
    CHECK(syscall(SYS_openat2, AT_FDCWD, "/", &how, sizeof how) >= 0);
}

static void *work(void *unused)
{
    spin(2500000);
    return unused;
}

/* Prints the cores, and how many times as long as one job four take on them. */
static void cores(void)
{
    cpu_set_t set;
    pthread_t threads[4];
    CHECK(sched_getaffinity(0, sizeof set, &set) == 0 && CPU_COUNT(&set) == sysconf(_SC_NPROCESSORS_ONLN));
    long before = now(CLOCK_MONOTONIC);
    work(NULL);
    long start = now(CLOCK_MONOTONIC), job = start - before;
    for (size_t i = 0; i < LENGTH(threads); i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (size_t i = 0; i < LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
    printf("%d %ld\n", CPU_COUNT(&set), (now(CLOCK_MONOTONIC) - start) / job);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static __attribute__((noinline)) void *want_the_mutex(void *unused)
{
    CHECK(pthread_mutex_lock(&mutex) == 0);
    return unused;
}

static void deadlock(void)
{
    pthread_t thread;
    pthread_mutex_lock(&mutex);
    pthread_create(&thread, NULL, want_the_mutex, NULL);
    CHECK(pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(many_threads),     CASE(deep_stack),      CASE(fewer_files),
                                             CASE(huge_reservation), CASE(new_system_call), CASE(cores),
                                             CASE(deadlock)};
    return run_case(cases, LENGTH(cases), argc > 1 ? argv[1] : NULL);
}
