/* Does one thing that cannot be pinned, or uses the clock in one way. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "cases.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void *do_nothing(void *unused)
{
    return unused;
}

static void ignore(int signal)
{
    (void)signal;
}

static void threads(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, do_nothing, NULL);
    pthread_join(thread, NULL);
}

static void *print_when_woken(void *semaphore)
{
    sem_wait(semaphore);
    puts("woken");
    return NULL;
}

/* Each write gives Valgrind the chance to switch threads. */
static void wakes_a_thread_and_works_on(void)
{
    pthread_t thread;
    sem_t start;
    sem_init(&start, 0, 0);
    pthread_create(&thread, NULL, print_when_woken, &start);
    sem_post(&start);
    for (int i = 0; i < 2000; i++) {
        spin(2000);
        CHECK(write(STDOUT_FILENO, "", 0) == 0);
    }
    puts("worked");
    pthread_join(thread, NULL);
}

static void sockets(void)
{
    int pair[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0 && write(pair[0], "", 1) == 1);
}

static void timers(void)
{
    alarm(1000);
}

static void signals(void)
{
    signal(SIGUSR1, ignore);
    if (fork() == 0)
        _exit(kill(getppid(), SIGUSR1));
    wait(NULL);
}

static void shared_memory(void)
{
    volatile int *flag = mmap(NULL, sizeof *flag, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (fork() == 0)
        _exit(++*flag);
    while (!*flag)
        continue;
    wait(NULL);
}

static void asks_what_is_resident(void)
{
    unsigned char resident;
    CHECK(mincore(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, &resident) == 0);
}

static void times_itself(void)
{
    long start = now(CLOCK_MONOTONIC);
    spin(1000000);
    printf("%ld\n", now(CLOCK_MONOTONIC) - start);
}

static void loops_for_a_time(void)
{
    for (long end = now(CLOCK_MONOTONIC) + 8 * MILLISECOND; now(CLOCK_MONOTONIC) < end;)
        spin(1000);
}

/* Long enough to stand out from start-up under the real clock. */
static void loops_for_long(void)
{
    for (long end = now(CLOCK_MONOTONIC) + 100 * MILLISECOND; now(CLOCK_MONOTONIC) < end;)
        spin(1000);
}

static void calibrates_once(void)
{
    long start = now(CLOCK_MONOTONIC);
    spin(50000);
    spin(8 * MILLISECOND * 50000 / (now(CLOCK_MONOTONIC) - start));
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(threads),
                                             CASE(sockets),
                                             CASE(timers),
                                             CASE(signals),
                                             CASE(shared_memory),
                                             CASE(asks_what_is_resident),
                                             CASE(times_itself),
                                             CASE(loops_for_a_time),
                                             CASE(loops_for_long),
                                             CASE(calibrates_once),
                                             CASE(wakes_a_thread_and_works_on)};
    return run_case(cases, LENGTH(cases), argc > 1 ? argv[1] : NULL);
}
