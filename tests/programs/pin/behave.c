/* What must go on working under pinning. Every case passes natively too. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "cases.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAUSE (20 * MILLISECOND)

static volatile sig_atomic_t sender, finished;
static pthread_mutex_t mutex;
static long shared_count;

static struct timespec soon(clockid_t clock)
{
    long time = now(clock) + PAUSE;
    return (struct timespec){time / (1000 * MILLISECOND), time % (1000 * MILLISECOND)};
}

static void note_sender(int signal, siginfo_t *information, void *context)
{
    (void)signal, (void)context;
    sender = information->si_pid;
    finished = 1;
}

static void handle(int signal)
{
    sigaction(signal, &(struct sigaction){.sa_sigaction = note_sender, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
}

static void sleeps_pass_the_time(void)
{
    long start = now(CLOCK_MONOTONIC);
    struct timeval timeout = {0, PAUSE / 1000};
    CHECK(usleep(PAUSE / 1000) == 0 && poll(NULL, 0, PAUSE / MILLISECOND) == 0);
    CHECK(select(0, NULL, NULL, NULL, &timeout) == 0 && timeout.tv_usec == 0);
    CHECK(now(CLOCK_MONOTONIC) - start >= 3 * PAUSE);
}

static void socket_timeouts_pass_the_time(void)
{
    long start = now(CLOCK_MONOTONIC);
    int pair[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, PAUSE / 1000}, sizeof(struct timeval));
    CHECK(recv(pair[0], &pair[1], 1, 0) == -1 && now(CLOCK_MONOTONIC) - start > PAUSE / 2);
}

static void deadlines_arrive(void)
{
    long start = now(CLOCK_MONOTONIC);
    sem_t never;
    sem_init(&never, 0, 0);
    for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC; clock++) {
        struct timespec deadline = soon(clock);
        CHECK(clock_nanosleep(clock, TIMER_ABSTIME, &deadline, NULL) == 0);
        deadline = soon(clock);
        CHECK(sem_clockwait(&never, clock, &deadline) == -1 && errno == ETIMEDOUT);
    }
    CHECK(now(CLOCK_MONOTONIC) - start >= 4 * PAUSE);
}

static void timers_fire_on_time(void)
{
    long start = now(CLOCK_MONOTONIC), expirations;
    int timer = timerfd_create(CLOCK_REALTIME, 0);
    timerfd_settime(timer, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = soon(CLOCK_REALTIME)}, NULL);
    CHECK(read(timer, &expirations, sizeof expirations) == sizeof expirations);
    handle(SIGALRM);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, PAUSE / 1000}}, NULL);
    while (!finished)
        usleep(1000);
    CHECK(now(CLOCK_MONOTONIC) - start >= 2 * PAUSE);
}

static void finish(union sigval unused)
{
    (void)unused;
    finished = 1;
}

static void timers_start_threads(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = finish};
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, TIMER_ABSTIME, &(struct itimerspec){.it_value = soon(CLOCK_MONOTONIC)}, NULL) == 0);
    while (!finished)
        usleep(1000);
}

static void *sleep_and_finish(void *unused)
{
    usleep(PAUSE / 1000);
    finished = 1;
    return unused;
}

static void a_sleeper_wakes_beside_a_busy_thread(void)
{
    long start = now(CLOCK_MONOTONIC);
    pthread_t thread;
    pthread_create(&thread, NULL, sleep_and_finish, NULL);
    while (!finished) {
        spin(10000);
        sched_yield();
    }
    CHECK(now(CLOCK_MONOTONIC) - start >= PAUSE);
}

static void signals_reach_their_sender(void)
{
    handle(SIGUSR1);
    CHECK(kill(getpid(), SIGUSR1) == 0 && sender == getpid());
    sender = 0;
    CHECK(raise(SIGUSR1) == 0 && sender == getpid());
}

static void children_can_be_killed(void)
{
    int status;
    pid_t child = fork();
    if (child == 0)
        _exit(pause());
    CHECK(setpgid(child, child) == 0 && getpgid(child) == child && kill(-child, SIGTERM) == 0);
    CHECK(waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGTERM);
}

static void children_can_be_polled(void)
{
    pid_t parent = getpid(), child = fork(), ended;
    if (child == 0)
        _exit(getppid() != parent);
    int status;
    while ((ended = waitpid(child, &status, WNOHANG)) == 0)
        continue;
    CHECK(ended == child && status == 0);
}

static void spawned_programs_keep_their_ids(void)
{
    char line[32] = "";
    FILE *output = popen("echo $PPID", "r");
    CHECK(output && fgets(line, sizeof line, output) && pclose(output) == 0);
    CHECK(atoi(line) == getpid());

    pid_t child;
    siginfo_t ended;
    CHECK(posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, environ) == 0);
    CHECK(waitid(P_PID, child, &ended, WEXITED) == 0 && ended.si_pid == child);
    if (posix_spawn(&child, "/absent", NULL, NULL, (char *[]){"absent", NULL}, environ) == 0)
        CHECK(wait(NULL) == child);
}

static void parent_and_child_converse(void)
{
    int down[2], up[2];
    char byte = 0;
    CHECK(pipe(down) == 0 && pipe(up) == 0);
    int is_child = fork() == 0;
    for (int i = 0; i < 10; i++)
        CHECK(write(is_child ? up[1] : down[1], &byte, 1) == 1 && read(is_child ? down[0] : up[0], &byte, 1) == 1);
    CHECK(is_child || wait(NULL) > 0);
}

static void a_child_overfills_a_pipe(void)
{
    long size = 0;
    FILE *output = popen("head -c 200000 /dev/zero", "r");
    while (getc(output) != EOF)
        size++;
    CHECK(pclose(output) == 0 && size == 200000);
}

static void children_draw_their_own_entropy(void)
{
    int channel[2];
    long own, other;
    CHECK(pipe(channel) == 0);
    int is_child = fork() == 0;
    CHECK(getrandom(&own, sizeof own, 0) == sizeof own);
    if (is_child)
        _exit(write(channel[1], &own, sizeof own) != sizeof own);
    CHECK(read(channel[0], &other, sizeof other) == sizeof other && wait(NULL) > 0 && other != own);
}

static void *count_under_lock(void *unused)
{
    for (int i = 0; i < 20; i++) {
        CHECK(pthread_mutex_lock(&mutex) == 0);
        long seen = shared_count;
        usleep(100);
        shared_count = seen + 1;
        CHECK(pthread_mutex_unlock(&mutex) == 0);
    }
    return unused;
}

static void *die_holding_lock(void *unused)
{
    pthread_mutex_lock(&mutex);
    return unused;
}

static void mutexes_know_their_owners(void)
{
    pthread_t thread;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    CHECK(pthread_mutex_init(&mutex, &attributes) == 0);
    pthread_create(&thread, NULL, count_under_lock, NULL);
    count_under_lock(NULL);
    pthread_join(thread, NULL);
    CHECK(shared_count == 40);

    pthread_create(&thread, NULL, die_holding_lock, NULL);
    pthread_join(thread, NULL);
    CHECK(pthread_mutex_lock(&mutex) == EOWNERDEAD);
}

static void *wait_and_finish(void *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
    finished = 1;
    return NULL;
}

static void a_woken_thread_runs_beside_a_spinning_one(void)
{
    pthread_t thread;
    sem_t start;
    sem_init(&start, 0, 0);
    pthread_create(&thread, NULL, wait_and_finish, &start);
    usleep(1000);
    sem_post(&start);
    while (!finished)
        continue;
    CHECK(pthread_join(thread, NULL) == 0);
}

static void a_waiting_thread_takes_signals_and_can_be_cancelled(void)
{
    pthread_t thread;
    sem_t never;
    void *result;
    sem_init(&never, 0, 0);
    handle(SIGUSR1);
    pthread_create(&thread, NULL, wait_and_finish, &never);
    usleep(1000);
    pthread_kill(thread, SIGUSR1);
    while (!sender)
        usleep(1000);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

static void proc_knows_our_id(void)
{
    char path[64], link[32] = "";
    sprintf(path, "/proc/%d/fd/0", getpid());
    CHECK(access(path, F_OK) == 0);
    CHECK(readlink("/proc/self", link, sizeof link - 1) > 0 && atoi(link) == getpid());

    char executable[4096] = "";
    struct stat by_name, by_link;
    sprintf(path, "/proc/%d/exe", getpid());
    CHECK(readlink(path, executable, sizeof executable - 1) > 0 && strstr(executable, "behave"));
    CHECK(stat(executable, &by_name) == 0 && stat(path, &by_link) == 0 && by_name.st_ino == by_link.st_ino);

    pthread_attr_t attributes;
    char *stack;
    size_t size;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    CHECK(pthread_attr_getstack(&attributes, (void **)&stack, &size) == 0 && stack < path && path < stack + size);
}

static void files_keep_their_identity(void)
{
    struct stat first, linked, second;
    int fd = creat("first", 0600);
    CHECK(fstat(fd, &first) == 0 && link("first", "linked") == 0 && stat("linked", &linked) == 0);
    usleep(PAUSE / 1000);
    CHECK(fstat(creat("second", 0600), &second) == 0);
    CHECK(first.st_ino == linked.st_ino && first.st_ino != second.st_ino && first.st_uid == getuid());
    CHECK(fchown(fd, getuid(), getgid()) == 0);

    long written = second.st_mtime * 1000 * MILLISECOND + second.st_mtim.tv_nsec;
    CHECK(written > first.st_mtime * 1000 * MILLISECOND + first.st_mtim.tv_nsec && written <= now(CLOCK_REALTIME));
    CHECK(futimens(fd, (struct timespec[]){{5, 0}, {7, 0}}) == 0 && stat("first", &first) == 0 && first.st_mtime == 7);
    CHECK(unlink("first") == 0 && unlink("linked") == 0 && unlink("second") == 0);
}

static void directories_can_be_emptied_while_listed(void)
{
    char name[256];
    int count = 0;
    CHECK(mkdir("many", 0700) == 0);
    for (int i = 0; i < 400; i++) {
        sprintf(name, "many/%0200d", i);
        close(creat(name, 0600));
    }
    DIR *directory = opendir("many");
    while (readdir(directory))
        count++;
    rewinddir(directory);
    for (const struct dirent *entry; (entry = readdir(directory));)
        unlinkat(dirfd(directory), entry->d_name, 0);
    CHECK(closedir(directory) == 0 && count == 402 && rmdir("many") == 0);
}

static void bad_pointers_are_refused(void)
{
    void *volatile nowhere = (void *)8;
    CHECK(open(nowhere, O_RDONLY) == -1 && stat(".", nowhere) == -1 && nanosleep(nowhere, NULL) == -1);
    CHECK(getrandom(nowhere, 8, 0) == -1 && getdents64(open(".", O_RDONLY), nowhere, 4096) == -1);
    static const struct timespec read_only = {0, 1000};
    CHECK(syscall(SYS_ppoll, NULL, 0, &read_only, NULL, 0) == 0);
    CHECK(write(-1, "", 1) == -1 && errno == EBADF);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(sleeps_pass_the_time),
        CASE(socket_timeouts_pass_the_time),
        CASE(deadlines_arrive),
        CASE(timers_fire_on_time),
        CASE(timers_start_threads),
        CASE(a_sleeper_wakes_beside_a_busy_thread),
        CASE(signals_reach_their_sender),
        CASE(children_can_be_killed),
        CASE(children_can_be_polled),
        CASE(spawned_programs_keep_their_ids),
        CASE(parent_and_child_converse),
        CASE(a_child_overfills_a_pipe),
        CASE(children_draw_their_own_entropy),
        CASE(mutexes_know_their_owners),
        CASE(a_woken_thread_runs_beside_a_spinning_one),
        CASE(a_waiting_thread_takes_signals_and_can_be_cancelled),
        CASE(proc_knows_our_id),
        CASE(files_keep_their_identity),
        CASE(directories_can_be_emptied_while_listed),
        CASE(bad_pointers_are_refused),
    };
    return run_case(cases, LENGTH(cases), argc > 1 ? argv[1] : NULL);
}
