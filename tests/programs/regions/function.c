/* function NAME TURNS: calls the function NAME, in which a known multiple of TURNS burns, and burns outside it too. */
#include "burn.h"

#include <benchgrind.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static long turns;
static jmp_buf outside;
static ucontext_t scheduler, coroutine;
static pthread_barrier_t barrier;

APART void helper(void)
{
    burn(turns);
}

APART void plain(void)
{
    helper();
    void *block = malloc(100);
    BENCHGRIND_KEEP(block);
    free(block);
}

APART void recursive(int depth)
{
    if (depth > 1)
        recursive(depth - 1);
    burn(turns);
}

APART void tail_calling(void)
{
    burn(turns);
    helper();
}

APART void jump_out(void)
{
    burn(turns);
    longjmp(outside, 1);
}

APART void jumping(void)
{
    jump_out();
    abort();
}

APART void catching(void)
{
    if (!setjmp(outside))
        jump_out();
    burn(turns);
}

APART void threaded(void)
{
    pthread_barrier_wait(&barrier);
    burn(turns);
    pthread_barrier_wait(&barrier);
}

APART void signalled(void)
{
    raise(SIGUSR1);
    burn(turns);
}

APART void yielding(void)
{
    swapcontext(&coroutine, &scheduler);
    burn(turns);
}

APART void forking(void)
{
    burn(turns);
    pid_t child = fork();
    burn(turns);
    if (!child)
        _exit(0);
    wait(NULL);
}

APART void exiting(void)
{
    burn(turns);
    exit(0);
}

/* GCC keeps only a copy of this one, specialised for its constant argument. */
static APART void cloned(int repeats)
{
    while (repeats--)
        burn(turns);
}

static void *run_thread(void *counted)
{
    if (counted) {
        threaded();
    } else {
        pthread_barrier_wait(&barrier);
        burn(turns);
        pthread_barrier_wait(&barrier);
    }
    burn(turns);
    return NULL;
}

static void run_threads(void)
{
    pthread_t threads[3];
    pthread_barrier_init(&barrier, NULL, 3);
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, run_thread, i ? &barrier : NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void handle(int number)
{
    (void)number;
    helper();
}

/* The handler's stack lies above the function's frame. */
static APART void run_signalled(void)
{
    char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, NULL);
    signalled();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

static void run_coroutine(int resumptions)
{
    static char stack[1 << 16];
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &scheduler;
    makecontext(&coroutine, yielding, 0);
    for (int i = 0; i <= resumptions; i++)
        swapcontext(&scheduler, &coroutine);
}

static void run(const char *name)
{
    static const struct {
        const char *name;
        void (*call)(void);
    } simple[] = {{"plain", plain},     {"tail_calling", tail_calling}, {"catching", catching},
                  {"forking", forking}, {"threaded", run_threads},      {"signalled", run_signalled},
                  {"exiting", exiting}};
    for (size_t i = 0; i < sizeof simple / sizeof *simple; i++)
        if (strcmp(name, simple[i].name) == 0)
            simple[i].call();
    if (strcmp(name, "recursive") == 0)
        recursive(5);
    if (strcmp(name, "cloned") == 0)
        cloned(3);
    if (strcmp(name, "yielding") == 0 || strcmp(name, "abandoned") == 0)
        run_coroutine(*name == 'y');
    if (strcmp(name, "jumping") == 0 && !setjmp(outside))
        jumping();
}

int main(int count, char **arguments)
{
    turns = strtol(arguments[count - 1], NULL, 10);
    for (int i = 0; i < 2; i++) {
        helper();
        run(arguments[1]);
        burn(turns);
    }
    return 0;
}
