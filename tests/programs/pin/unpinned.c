/* Does one thing that cannot be pinned, or uses the clock in one way. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "cases.h"

#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The receiver reads nothing until the sender has more than TCP's window in flight. */
static void fills_a_socket(void)
{
    static char bytes[1 << 23];
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0), sender = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0);
    CHECK(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    CHECK(connect(sender, (struct sockaddr *)&address, size) == 0);
    if (fork() == 0)
        _exit(write(sender, bytes, sizeof bytes) != sizeof bytes);
    CHECK(recv(accept(listener, NULL, NULL), bytes, sizeof bytes, MSG_WAITALL) == sizeof bytes);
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

static volatile sig_atomic_t is_time_up;

static void call_time(int signal)
{
    is_time_up = signal;
}

static void loops_until_an_alarm(void)
{
    signal(SIGALRM, call_time);
    ualarm(8000, 0);
    while (!is_time_up)
        spin(1000);
}

static void *call_time_later(void *unused)
{
    usleep(8000);
    is_time_up = 1;
    return unused;
}

static void loops_beside_a_sleeper(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, call_time_later, NULL);
    while (!is_time_up)
        spin(1000);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(fills_a_socket), CASE(asks_what_is_resident), CASE(times_itself),         CASE(loops_for_a_time),
        CASE(loops_for_long), CASE(calibrates_once),       CASE(loops_until_an_alarm), CASE(loops_beside_a_sleeper)};
    return run_case(cases, LENGTH(cases), argc > 1 ? argv[1] : NULL);
}
