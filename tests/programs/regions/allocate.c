/* allocate ROUNDS [threads|fork]: each round makes 10 allocations of 1,023 bytes in all, and 4 calls that make none. */
#include <benchgrind.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static long rounds;

static void discard(void *block)
{
    BENCHGRIND_KEEP(block);
    free(block);
}

static void *allocate(void *unused)
{
    for (long round = 0; round < rounds; round++) {
        void *block = NULL, *aligned = NULL;
        size_t too_much = (size_t)-1 / 2;
        BENCHGRIND_HIDE(block);
        BENCHGRIND_HIDE(too_much);

        discard(malloc(1));
        discard(calloc(2, 1));
        block = realloc(block, 4);
        block = realloc(block, 8);
        block = reallocarray(block, 4, 4);
        discard(block);
        discard(aligned_alloc(32, 32));
        discard(memalign(8, 64));
        if (posix_memalign(&aligned, 64, 128) == 0)
            discard(aligned);
        discard(valloc(256));
        discard(malloc(512));

        discard(malloc(too_much));
        discard(calloc(too_much, 4));
        discard(aligned_alloc(64, too_much));
        if (posix_memalign(&aligned, 64, too_much) == 0)
            abort();
    }
    return unused;
}

int main(int count, char **arguments)
{
    const char *way = count > 2 ? arguments[2] : "";
    rounds = strtol(arguments[1], NULL, 10);
    pthread_t threads[3];
    int thread_count = strcmp(way, "threads") == 0 ? 3 : 0;
    for (int i = 0; i < thread_count; i++)
        pthread_create(&threads[i], NULL, allocate, NULL);
    allocate(NULL);
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    if (strcmp(way, "fork") == 0 && fork() == 0)
        allocate(NULL);
    wait(NULL);
    return 0;
}
