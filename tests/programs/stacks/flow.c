/* Leaves functions in each way that C can. Every call of work() runs the same instructions. */
#include <benchgrind.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))
#define NO_TAIL_CALL() __asm__ volatile("")

enum { STACK_SIZE = 1 << 16, MEBIBYTE = 1 << 20 };

static volatile long sink;
static void *volatile kept;

KEPT void work(void)
{
    for (int i = 0; i < 100; i++)
        sink += i;
}

KEPT void after(void)
{
    work();
    NO_TAIL_CALL();
}

KEPT void pong(int depth);

KEPT void ping(int depth)
{
    if (depth)
        pong(depth - 1);
    work();
    NO_TAIL_CALL();
}

KEPT void pong(int depth)
{
    ping(depth);
    NO_TAIL_CALL();
}

KEPT void recursion(void)
{
    ping(5000);
    after();
    NO_TAIL_CALL();
}

KEPT void odd(int left);
static void (*volatile next_state)(int) = odd;

KEPT void even(int left)
{
    if (left)
        next_state(left - 1);
    else
        work();
}

KEPT void odd(int left)
{
    even(left - 1);
}

KEPT void tail_calls(void)
{
    even(100000);
    after();
    NO_TAIL_CALL();
}

static sigjmp_buf target;

KEPT void dive(int depth)
{
    if (depth)
        dive(depth - 1);
    else if (sink >= 0)
        siglongjmp(target, 1);
    NO_TAIL_CALL();
}

KEPT void long_jumps(void)
{
    for (volatile int i = 0; i < 3; i++) {
        if (!sigsetjmp(target, 1))
            dive(i);
        after();
    }
}

KEPT void handler(int signal)
{
    work();
    if (signal == SIGUSR2)
        siglongjmp(target, 1);
    NO_TAIL_CALL();
}

KEPT void signals(void)
{
    sigaltstack(&(stack_t){.ss_sp = malloc(STACK_SIZE), .ss_size = STACK_SIZE}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    after();
    if (!sigsetjmp(target, 1))
        raise(SIGUSR2);
    after();
    NO_TAIL_CALL();
}

static ucontext_t scheduler, routines[2];

KEPT void step(int which)
{
    swapcontext(&routines[which], &scheduler);
    work();
    NO_TAIL_CALL();
}

KEPT void first_routine(void)
{
    for (;;)
        step(0);
}

KEPT void second_routine(void)
{
    for (;;) {
        step(1);
        after();
    }
}

KEPT void coroutines(void)
{
    char local_stack[STACK_SIZE];
    for (int i = 0; i < 2; i++) {
        getcontext(&routines[i]);
        routines[i].uc_stack = (stack_t){.ss_sp = i ? malloc(STACK_SIZE) : local_stack, .ss_size = STACK_SIZE};
        makecontext(&routines[i], i ? second_routine : first_routine, 0);
    }
    for (int i = 0; i < 8; i++) {
        swapcontext(&scheduler, &routines[i % 2]);
        after();
    }
    NO_TAIL_CALL();
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

KEPT void *waiter(void *unused)
{
    pthread_mutex_lock(&lock);
    work();
    return unused;
}

KEPT void hog(void)
{
    usleep(50000);
    pthread_mutex_unlock(&lock);
    NO_TAIL_CALL();
}

KEPT void threads(void)
{
    pthread_t thread;
    pthread_mutex_lock(&lock);
    pthread_create(&thread, NULL, waiter, NULL);
    hog();
    pthread_join(thread, NULL);
    after();
    NO_TAIL_CALL();
}

KEPT void *fill(size_t size)
{
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < size; i += 4096)
        memory[i] = 1;
    return memory;
}

KEPT void early(void)
{
    munmap(fill(2 * MEBIBYTE), 2 * MEBIBYTE);
    NO_TAIL_CALL();
}

KEPT void highest(void)
{
    munmap(fill(8 * MEBIBYTE), 8 * MEBIBYTE);
    NO_TAIL_CALL();
}

KEPT void *lasting(size_t size)
{
    fill(MEBIBYTE);
    return malloc(size);
}

KEPT void resources(void)
{
    early();
    kept = lasting(1000);
    highest();
    kept = lasting(24);
    for (int i = 0; i < 7; i++)
        sink += getppid();
}

KEPT void regions(void)
{
    work();
    BENCHGRIND_BEGIN("outer");
    after();
    BENCHGRIND_BEGIN("inner");
    work();
    BENCHGRIND_END("outer");
    work();
    BENCHGRIND_END("inner");

    sink += access("/benchgrind/begin/family", F_OK);
    if (!fork())
        execl(program_invocation_name, "flow", "long_jumps", NULL);
    wait(NULL);
    sink += access("/benchgrind/end/family", F_OK);
    work();
    NO_TAIL_CALL();
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {{"recursion", recursion}, {"tail_calls", tail_calls}, {"long_jumps", long_jumps},
                {"signals", signals},     {"coroutines", coroutines}, {"threads", threads},
                {"resources", resources}, {"regions", regions}};
    for (int i = 1; i < count; i++)
        for (size_t way = 0; way < sizeof ways / sizeof *ways; way++)
            if (strcmp(arguments[i], ways[way].name) == 0)
                ways[way].run();
    return 0;
}
