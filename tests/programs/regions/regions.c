/* regions CASE [NUMBER or NAME]: marks regions in the way that CASE names. */
#include "burn.h"

#include <benchgrind.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *text = "";
static long number;
static pthread_barrier_t barrier;

static void simple(void)
{
    burn(100000);
    BENCHGRIND_BEGIN("work");
    burn(number);
    BENCHGRIND_END("work");
    BENCHGRIND_BEGIN("empty");
    BENCHGRIND_END("empty");
}

static void recur(int depth)
{
    BENCHGRIND_SCOPE("recursive");
    if (depth > 1)
        recur(depth - 1);
    burn(number);
}

static void nested(void)
{
    BENCHGRIND_BEGIN("outer");
    for (int i = 0; i < 10; i++) {
        BENCHGRIND_BEGIN("inner");
        burn(number);
        void *block = malloc(24);
        BENCHGRIND_KEEP(block);
        free(block);
        BENCHGRIND_END("inner");
        burn(number);
    }
    BENCHGRIND_BEGIN("overlapping");
    BENCHGRIND_END("outer");
    burn(number);
    BENCHGRIND_END("overlapping");
    recur(3);
}

static void *run_thread(void *name)
{
    BENCHGRIND_BEGIN(name);
    pthread_barrier_wait(&barrier);
    burn(number);
    pthread_barrier_wait(&barrier);
    BENCHGRIND_END(name);
    burn(number);
    return NULL;
}

static void threads(void)
{
    pthread_t others[3];
    pthread_barrier_init(&barrier, NULL, 4);
    for (int i = 0; i < 3; i++)
        pthread_create(&others[i], NULL, run_thread, "others");
    run_thread("first");
    for (int i = 0; i < 3; i++)
        pthread_join(others[i], NULL);
}

static void children(void)
{
    simple();
    BENCHGRIND_BEGIN("parent");
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            simple();
            if (i == 0)
                execl(program_invocation_name, "regions", "simple", text, NULL);
            BENCHGRIND_END("parent");
            _exit(0);
        }
        wait(NULL);
    }
    BENCHGRIND_END("parent");
}

/* Touches NUMBER new pages in one region, and sleeps in another. */
static void native(void)
{
    long size = sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, number * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, number * size, MADV_NOHUGEPAGE);
    for (long i = 0; i < number; i++) {
        errno = EDOM;
        BENCHGRIND_BEGIN("touch");
        pages[i * size] = 1;
        BENCHGRIND_END("touch");
        if (errno != EDOM)
            abort();
    }
    BENCHGRIND_SCOPE("sleep");
    usleep(20000);
}

static void *mark_briefly(void *unused)
{
    BENCHGRIND_SCOPE("brief");
    return unused;
}

/* Fails if threads that came and went left descriptors open, or if a marker reads from a file of the program's. */
static void descriptors(void)
{
    int first = dup(0);
    close(first);
    for (int i = 0; i < 20; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, mark_briefly, NULL);
        pthread_join(thread, NULL);
    }
    if (fcntl(first, F_GETFD) != -1)
        abort();
    mark_briefly(NULL);
    close(first);
    int file = open("/proc/self/exe", O_RDONLY);
    mark_briefly(NULL);
    if (lseek(file, 0, SEEK_CUR) != 0)
        abort();
}

static void named(void)
{
    char *name = strdup(text);
    BENCHGRIND_BEGIN(name);
    burn(10);
    free(name);
    BENCHGRIND_END(text);
}

static void numbered(long index, int begin)
{
    char name[32];
    snprintf(name, sizeof name, "r%ld", index);
    if (begin)
        BENCHGRIND_BEGIN(name);
    else
        BENCHGRIND_END(name);
}

static void many(void)
{
    for (long i = 0; i < 2 * number; i++)
        numbered(i / 2, i % 2 == 0);
}

static void deep(void)
{
    for (long i = 0; i < 2 * number; i++)
        numbered(i % number, i < number);
}

static void repeated(void)
{
    for (long i = 0; i < number; i++) {
        BENCHGRIND_BEGIN("again");
        BENCHGRIND_END("again");
    }
}

static void *begin_only(void *unused)
{
    BENCHGRIND_BEGIN("lonely");
    return unused;
}

static void unended(void)
{
    begin_only(NULL);
}

static void unended_in_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, begin_only, NULL);
    pthread_join(thread, NULL);
    pthread_create(&thread, NULL, mark_briefly, NULL);
    pthread_join(thread, NULL);
}

static void unbegun(void)
{
    BENCHGRIND_END("lonely");
}

#define CASE(name)                                                                                                     \
    {                                                                                                                  \
#name, name                                                                                                    \
    }

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        CASE(simple), CASE(nested), CASE(threads),  CASE(children), CASE(native),  CASE(descriptors),      CASE(named),
        CASE(many),   CASE(deep),   CASE(repeated), CASE(unended),  CASE(unbegun), CASE(unended_in_thread)};
    if (count > 2)
        text = arguments[2];
    number = strtol(text, NULL, 10);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(arguments[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
