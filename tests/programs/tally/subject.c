/* Does one of the things that a counter can get wrong. usage: subject CASE [ARGUMENT] */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

static char *self, *argument;

/* The tests know every process by how often it ran this. */
__attribute__((noinline)) void unit(void)
{
    __asm__ volatile("");
}

static void *work(void *units)
{
    for (uintptr_t i = 0; i < (uintptr_t)units; i++)
        unit();
    return NULL;
}

static int once(void)
{
    return work((void *)7) != NULL;
}

static int forks(void)
{
    work((void *)1000);
    if (fork() == 0)
        return work((void *)30) != NULL;
    work((void *)200);
    return wait(NULL) < 0;
}

static int loses_child(void)
{
    int ready[2];
    if (pipe(ready) != 0)
        return 1;
    pid_t child = fork();
    if (child == 0)
        return write(ready[1], "", 1) != 1 || pause();
    char byte;
    return read(ready[0], &byte, 1) != 1 || kill(child, SIGKILL) != 0 || wait(NULL) < 0;
}

static int execs(void)
{
    work((void *)100);
    return execl(self, self, "exec-by-descriptor", NULL);
}

static int execs_by_descriptor(void)
{
    work((void *)20);
    return fexecve(open(self, O_RDONLY), (char *[]){self, "once", NULL}, environ);
}

/* With an argument, it then waits to be killed. */
static int fails_to_exec(void)
{
    work((void *)100);
    execl("/no/such/program", "missing", NULL);
    execl("/etc/passwd", "forbidden", NULL);
    work((void *)20);
    return argument && (creat(argument, 0600) < 0 || pause());
}

static int crashes(void)
{
    work((void *)50);
    abort();
}

static int threads(void)
{
    pthread_t workers[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&workers[i], NULL, work, (void *)100000);
    for (int i = 0; i < 3; i++)
        pthread_join(workers[i], NULL);
    return 0;
}

static int reloads(void)
{
    for (int i = 0; i < 5; i++) {
        void *library = dlopen(argument, RTLD_NOW);
        if (!library)
            return 1;
        ((void (*)(void))dlsym(library, "unit"))();
        dlclose(library);
    }
    return 0;
}

static size_t write_function(unsigned char *code, uint16_t result)
{
#ifdef __x86_64__
    const unsigned char bytes[] = {0xb8, result & 0xff, result >> 8, 0, 0, 0xc3}; /* mov eax; ret */
#else
    const uint32_t bytes[] = {0x52800000 | result << 5, 0xd65f03c0}; /* mov w0; ret */
#endif
    memcpy(code, bytes, sizeof bytes);
    return sizeof bytes;
}

/* Rewrites and runs one function as often as the argument says. */
static int generates(void)
{
    unsigned char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (long i = atol(argument); i > 0; i--) {
        size_t size = write_function(code, i);
        __builtin___clear_cache((char *)code, (char *)code + size);
        if (((int (*)(void))code)() != (uint16_t)i)
            return 1;
    }
    return 0;
}

/* Lines 4 GiB and 256 GiB apart, which look the same to a cache that keeps too few bits of an address. */
static int reaches_far(void)
{
    static const uintptr_t addresses[] = {0x200000000, 0x300000000, 0x4200000000, 0x8200000000};
    for (int i = 0; i < 4; i++) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
        unsigned char *page = mmap((void *)addresses[i], 4096, PROT_READ | PROT_WRITE | PROT_EXEC, flags, -1, 0);
        if (page == MAP_FAILED)
            return 1;
        __builtin___clear_cache((char *)page, (char *)page + write_function(page, 0));
    }
    int sum = 0;
    for (int i = 0; i < 400; i++)
        sum += *(volatile char *)(addresses[i % 4] + 2048) + ((int (*)(void))addresses[i % 4])();
    return sum;
}

static sigjmp_buf recovery;

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static int compare_words(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* A little of everything, on any processor. */
static int mixes(void)
{
    static char words[3000][13];
    static atomic_long total;
    static int *volatile nowhere;

    for (int i = 0; i < 3000; i++)
        total += snprintf(words[i], sizeof words[i], "%.3f", i * 7919 % 3001 / 7.0);
    qsort(words, 3000, sizeof *words, compare_words);

    signal(SIGSEGV, recover);
    if (!sigsetjmp(recovery, 1))
        total += *nowhere;
    return !RUNNING_ON_VALGRIND || total == 0 || puts(words[1500]) < 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } cases[] = {
        {"once", once},
        {"fork", forks},
        {"lose-child", loses_child},
        {"exec", execs},
        {"exec-by-descriptor", execs_by_descriptor},
        {"fail-to-exec", fails_to_exec},
        {"crash", crashes},
        {"threads", threads},
        {"reload", reloads},
        {"generate", generates},
        {"far", reaches_far},
        {"mix", mixes},
    };
    self = argv[0];
    argument = argc > 2 ? argv[2] : NULL;
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            return cases[i].run();
    return 2;
}
