/*
 * subject PLACE ACTION [AMOUNT]: does something that is known in advance, in main, a thread or a child.
 * A "disowned" child is one that the kernel reaps.
 */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline))

static volatile long sink;
static long amount;
static sigjmp_buf escape;

FUNCTION void burn(long rounds)
{
    for (long i = 0; i < rounds; i++)
        sink = sink * 3 + 1;
}

FUNCTION void heavy(void)
{
    burn(300000);
    sink++;
}

FUNCTION void light(void)
{
    burn(100000);
    sink++;
}

FUNCTION void descend(long depth, void (*bottom)(void))
{
    if (depth > 1)
        descend(depth - 1, bottom);
    else if (bottom)
        bottom();
    sink++;
}

FUNCTION void work(void)
{
    for (long i = 0; i < amount; i++) {
        descend(20, heavy);
        light();
    }
}

FUNCTION void tick(void)
{
    sink++;
}

FUNCTION void call(void)
{
    for (long i = 0; i < amount; i++)
        tick();
}

FUNCTION void recurse(void)
{
    descend(amount, NULL);
}

FUNCTION void leave_if(int condition)
{
    if (condition)
        siglongjmp(escape, 1);
}

FUNCTION void jump(void)
{
    for (volatile long i = 0; i < amount; i++)
        if (!sigsetjmp(escape, 0))
            leave_if(i % 2);
}

FUNCTION void nap(void)
{
    usleep(amount * 1000);
    sink++;
}

FUNCTION void read_clock(void)
{
    struct timespec now;
    for (long i = 0; i < amount; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
}

FUNCTION void touch_pages(void)
{
    long page = sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, amount * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, amount * page, MADV_NOHUGEPAGE);
    for (long i = 0; i < amount; i++)
        memory[i * page] = 1;
}

static char *forbidden_page(void)
{
    return mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

FUNCTION void write_badly(void)
{
    *forbidden_page() = 1;
}

FUNCTION void overflow(void)
{
    descend(1L << 40, NULL);
}

static void recover(int signal)
{
    leave_if(signal);
}

FUNCTION void recover_then_abort(void)
{
    signal(SIGSEGV, recover);
    if (!sigsetjmp(escape, 1))
        write_badly();
    abort();
}

FUNCTION void hang(void)
{
    for (;;)
        pause();
}

static const struct action {
    const char *name;
    void (*perform)(void);
} actions[] = {
    {"work", work},
    {"call", call},
    {"recurse", recurse},
    {"jump", jump},
    {"nap", nap},
    {"clock", read_clock},
    {"touch", touch_pages},
    {"crash", write_badly},
    {"overflow", overflow},
    {"hang", hang},
    {"recover", recover_then_abort},
};

FUNCTION void *perform(void *name)
{
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++)
        if (strcmp(actions[i].name, name) == 0)
            actions[i].perform();
    return NULL;
}

int main(int argc, char **argv)
{
    amount = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
    pthread_t thread;
    int status = 0;
    bool disowned = strcmp(argv[1], "disowned") == 0;
    signal(SIGCHLD, disowned ? SIG_IGN : SIG_DFL);
    if (strcmp(argv[1], "thread") == 0) {
        pthread_create(&thread, NULL, perform, argv[2]);
        pthread_join(thread, NULL);
    } else if ((disowned || strcmp(argv[1], "child") == 0) && fork() > 0) {
        wait(&status);
    } else {
        perform(argv[2]);
    }
    return status != 0;
}
