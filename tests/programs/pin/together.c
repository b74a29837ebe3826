/* Threads and processes that work together. Each case checks itself, natively too, and prints what depends on the
 * order in which they ran. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "cases.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

static int reap(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    return status;
}

static void *shared(size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static struct timespec soon(clockid_t clock, long delay)
{
    long time = now(clock) + delay;
    return (struct timespec){time / (1000 * MILLISECOND), time % (1000 * MILLISECOND)};
}

static volatile sig_atomic_t caught;

static void count_signal(int signal)
{
    caught += signal > 0;
}

static void catch_signal(int signal, int flags)
{
    CHECK(sigaction(signal, &(struct sigaction){.sa_handler = count_signal, .sa_flags = flags}, NULL) == 0);
}

static atomic_ulong order;

static void *mix_in(void *number)
{
    for (int i = 0; i < 300; i++) {
        spin(1000);
        order = order * 31 + (unsigned long)number;
    }
    return NULL;
}

static void racing_threads(void)
{
    pthread_t threads[] = {start(mix_in, (void *)1), start(mix_in, (void *)2), start(mix_in, (void *)3)};
    for (size_t i = 0; i < LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
    printf("%lu\n", order);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int is_done;

static void *finish_later(void *unused)
{
    spin(3000000);
    pthread_mutex_lock(&mutex);
    is_done = 1;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void timed_waits(void)
{
    pthread_t thread = start(finish_later, NULL);
    int timeouts = 0;
    pthread_mutex_lock(&mutex);
    while (!is_done) {
        struct timespec deadline = soon(CLOCK_REALTIME, MILLISECOND);
        timeouts += pthread_cond_timedwait(&changed, &mutex, &deadline) == ETIMEDOUT;
    }
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
    printf("%d\n", timeouts);
}

static atomic_int turn;
static void (*relax)(void);

static void *take_turns(void *is_second)
{
    int own = is_second != NULL;
    for (int i = 0; i < 50; i++) {
        while (turn != own)
            if (relax)
                relax();
        turn = !own;
    }
    return NULL;
}

static void plain_spins(void)
{
    pthread_t thread = start(take_turns, &thread);
    take_turns(NULL);
    pthread_join(thread, NULL);
}

/* The counter keeps the registers from showing the spin. */
static void pause_processor(void)
{
    order++;
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("yield");
#endif
}

static void spins_with_pause(void)
{
    relax = pause_processor;
    plain_spins();
}

static void yield_processor(void)
{
    order++;
    sched_yield();
}

static void spins_with_yield(void)
{
    relax = yield_processor;
    plain_spins();
}

static void *want_a_turn(void *unused)
{
    pthread_mutex_lock(&mutex);
    is_done = 1;
    pthread_mutex_unlock(&mutex);
    return unused;
}

/* As a thread of Python's does with the interpreter's lock. */
static void busy_lock_is_shared(void)
{
    pthread_mutex_lock(&mutex);
    pthread_t thread = start(want_a_turn, NULL);
    while (!is_done) {
        spin(2000);
        pthread_mutex_unlock(&mutex);
        getppid();
        pthread_mutex_lock(&mutex);
    }
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
}

static void semaphores_between_processes(void)
{
    sem_t *pair = shared(2 * sizeof *pair);
    sem_init(&pair[0], 1, 0);
    sem_init(&pair[1], 1, 0);
    pid_t child = fork();
    for (int i = 0; i < 100; i++)
        CHECK(sem_post(&pair[!child]) == 0 && sem_wait(&pair[!!child]) == 0);
    if (!child)
        _exit(0);
    CHECK(reap(child) == 0);
}

static unsigned words[2];

static void *wait_at_first_word(void *unused)
{
    CHECK(syscall(SYS_futex, &words[0], FUTEX_WAIT_PRIVATE, 0, NULL) == 0);
    return unused;
}

static void requeued_waiters(void)
{
    pthread_t threads[] = {start(wait_at_first_word, NULL), start(wait_at_first_word, NULL)};
    for (long moved = 0; moved < 2; usleep(1000))
        moved += syscall(SYS_futex, &words[0], FUTEX_CMP_REQUEUE_PRIVATE, 0, 2, &words[1], 0);
    CHECK(syscall(SYS_futex, &words[0], FUTEX_WAKE_OP_PRIVATE, 1, 2, &words[1],
                  FUTEX_OP(FUTEX_OP_ADD, 5, FUTEX_OP_CMP_EQ, 0)) == 2);
    CHECK(words[1] == 5);
    for (size_t i = 0; i < LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
    struct timespec deadline = soon(CLOCK_MONOTONIC, MILLISECOND);
    CHECK(syscall(SYS_futex, &words[0], FUTEX_WAIT_REQUEUE_PI, 0, &deadline, &words[1]) < 0 && errno == ETIMEDOUT);
}

static void send_much(int ends[2])
{
    static char sent[2][300000], received[sizeof sent];
    memset(sent[1], 'x', sizeof sent[1]);
    pid_t child = fork();
    if (!child) {
        struct iovec parts[] = {{sent[0], sizeof sent[0]}, {sent[1], sizeof sent[1]}};
        _exit(writev(ends[1], parts, LENGTH(parts)) != sizeof sent);
    }
    close(ends[1]);
    size_t size = 0, reads = 0;
    for (ssize_t part; (part = read(ends[0], received + size, sizeof received - size)) > 0; reads++)
        size += (size_t)part;
    CHECK(reap(child) == 0 && size == sizeof sent && !memcmp(sent, received, size));
    printf("%zu\n", reads);
}

static void long_writes_stay_whole(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    send_much(ends);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    send_much(ends);
}

static void named_pipes(void)
{
    char byte;
    CHECK(mkfifo("pipe", 0600) == 0);
    for (int writer_is_late = 0; writer_is_late <= 1; writer_is_late++) {
        pid_t child = fork();
        if ((child == 0) == writer_is_late)
            usleep(5000);
        if (!child)
            _exit(write(open("pipe", O_WRONLY), "x", 1) != 1);
        int pipe = open("pipe", O_RDONLY);
        CHECK(read(pipe, &byte, 1) == 1);
        CHECK(read(pipe, &byte, 1) == 0 && reap(child) == 0);
        close(pipe);
    }
    unlink("pipe");
}

static void requests_on_loopback(void)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    char byte;
    CHECK(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0);
    CHECK(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    pid_t child = fork();
    if (!child) {
        int server = socket(AF_INET, SOCK_STREAM, 0);
        CHECK(connect(server, (struct sockaddr *)&address, size) == 0);
        for (int i = 0; i < 50; i++)
            CHECK(write(server, "a", 1) == 1 && write(server, "b", 1) == 1 && read(server, &byte, 1) == 1);
        _exit(0);
    }
    printf("%d\n", ntohs(address.sin_port));
    int client = accept(listener, (struct sockaddr *)&address, &size);
    while (read(client, &byte, 1) == 1)
        CHECK(byte == 'a' || write(client, "", 1) == 1);
    CHECK(reap(child) == 0);
    printf("%d\n", ntohs(address.sin_port));
}

static void *ring_later(void *bell)
{
    usleep(20000);
    eventfd_write(*(int *)bell, 1);
    return NULL;
}

static void event_loop(void)
{
    int loop = epoll_create1(0), bell = eventfd(0, 0), timer = timerfd_create(CLOCK_MONOTONIC, 0);
    struct epoll_event event;
    uint64_t expiries, ticks = 0;
    epoll_ctl(loop, EPOLL_CTL_ADD, bell, &(struct epoll_event){EPOLLIN, {.fd = bell}});
    epoll_ctl(loop, EPOLL_CTL_ADD, timer, &(struct epoll_event){EPOLLIN, {.fd = timer}});
    CHECK(epoll_wait(loop, &event, 1, 1) == 0);
    struct itimerspec setting = {{0, 3 * MILLISECOND}, soon(CLOCK_MONOTONIC, MILLISECOND)};
    CHECK(timerfd_settime(timer, TFD_TIMER_ABSTIME, &setting, NULL) == 0);
    pthread_t thread = start(ring_later, &bell);
    while (epoll_wait(loop, &event, 1, -1) == 1 && event.data.fd == timer &&
           read(timer, &expiries, sizeof expiries) > 0)
        ticks += expiries;
    pthread_join(thread, NULL);
    CHECK(event.data.fd == bell && ticks > 0);
    printf("%lu\n", ticks);
}

static pid_t signal_parent_and_write(int fd)
{
    pid_t child = fork();
    for (int i = 0; !child && i < 20; i++) {
        usleep(2000);
        kill(getppid(), SIGUSR1);
    }
    if (!child)
        _exit(write(fd, "", 1) != 1);
    return child;
}

static void signals_interrupt_or_restart(void)
{
    int ends[2];
    char byte;
    CHECK(pipe(ends) == 0);
    catch_signal(SIGUSR1, SA_RESTART);
    pid_t child = signal_parent_and_write(ends[1]);
    CHECK(read(ends[0], &byte, 1) == 1 && reap(child) == 0 && caught);
    catch_signal(SIGUSR1, 0);
    child = signal_parent_and_write(ends[1]);
    CHECK(read(ends[0], &byte, 1) < 0 && errno == EINTR);
    catch_signal(SIGUSR1, SA_RESTART);
    CHECK(reap(child) == 0);
    printf("%d\n", caught);
}

static void signals_under_a_passing_mask(void)
{
    sigset_t blocked, usual;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGALRM);
    sigprocmask(SIG_BLOCK, &blocked, &usual);
    catch_signal(SIGALRM, SA_RESTART);
    ualarm(1000, 0);
    CHECK(sigsuspend(&usual) < 0 && caught == 1);
    ualarm(1000, 0);
    CHECK(ppoll(NULL, 0, NULL, &usual) < 0 && errno == EINTR && caught == 2);
    ualarm(1000, 0);
    CHECK(sigwaitinfo(&blocked, NULL) == SIGALRM && caught == 2);
}

static void *spin_for_ever(void *unused)
{
    for (;;)
        spin(1000);
    return unused;
}

static void killed_children(void)
{
    static const int signals[] = {SIGTERM, SIGKILL};
    for (size_t i = 0; i < LENGTH(signals); i++) {
        pid_t child = fork();
        if (!child) {
            start(spin_for_ever, NULL);
            pause();
        }
        usleep(2000);
        kill(child, signals[i]);
        int status = reap(child);
        CHECK(WIFSIGNALED(status) && WTERMSIG(status) == signals[i]);
    }
}

static void *run_echo(void *unused)
{
    execl("/bin/echo", "echo", "replaced", NULL);
    return unused;
}

static void exec_from_a_thread(void)
{
    start(spin_for_ever, NULL);
    start(run_echo, NULL);
    pause();
}

static void first_thread_ends_first(void)
{
    start(mix_in, NULL);
    pthread_exit(NULL);
}

static void file_locks(void)
{
    volatile int *inside = shared(sizeof *inside);
    pid_t child = fork();
    int file = open("lock", O_RDWR | O_CREAT, 0600);
    for (int i = 0; i < 10; i++) {
        CHECK(flock(file, LOCK_EX) == 0 && ++*inside == 1);
        usleep(100);
        --*inside;
        flock(file, LOCK_UN);
    }
    if (!child)
        _exit(0);
    CHECK(reap(child) == 0 && unlink("lock") == 0);
}

static void ids_inside_arguments(void)
{
    struct f_owner_ex owner = {F_OWNER_TID, gettid()};
    int ends[2];
    clockid_t clock;
    timer_t timer;
    CHECK(pipe(ends) == 0 && fcntl(ends[0], F_SETOWN_EX, &owner) == 0);
    CHECK(fcntl(ends[0], F_GETOWN_EX, &owner) == 0 && owner.pid == gettid());
    catch_signal(SIGALRM, 0);
    CHECK(pthread_getcpuclockid(pthread_self(), &clock) == 0 && timer_create(clock, NULL, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, MILLISECOND}}, NULL) == 0);
    while (!caught)
        spin(1000);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(racing_threads),
        CASE(timed_waits),
        CASE(plain_spins),
        CASE(spins_with_pause),
        CASE(spins_with_yield),
        CASE(busy_lock_is_shared),
        CASE(semaphores_between_processes),
        CASE(requeued_waiters),
        CASE(long_writes_stay_whole),
        CASE(named_pipes),
        CASE(requests_on_loopback),
        CASE(event_loop),
        CASE(signals_interrupt_or_restart),
        CASE(signals_under_a_passing_mask),
        CASE(killed_children),
        CASE(exec_from_a_thread),
        CASE(first_thread_ends_first),
        CASE(file_locks),
        CASE(ids_inside_arguments),
    };
    return run_case(cases, LENGTH(cases), argc > 1 ? argv[1] : NULL);
}
