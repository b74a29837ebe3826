/* Kinds of slowdown that leave the instructions about as they were. With a second argument, a case is slow. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "pin/cases.h"

#include <benchgrind.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP(value) __asm__ volatile("" : "+r"(value))
#ifndef SCALE
#define SCALE 1
#endif

enum { TURNS = 1000000 * SCALE, PAGE = 4096, MIB = 1 << 20 };

static int slow;

static __attribute__((noinline)) void work(long turns)
{
    for (unsigned long x = 1; turns-- > 0;) {
        x = x * 6364136223846793005UL + 1;
        KEEP(x);
    }
}

static void division(void)
{
    volatile double factor = 1.0000001;
    double x = 1, y = factor;
    if (slow)
        for (long i = 0; i < TURNS; i++)
            x /= y;
    else
        for (long i = 0; i < TURNS; i++)
            x += y;
    factor = x;
}

static void atomics(void)
{
    static long counter;
    if (slow)
        for (long i = 0; i < TURNS; i++)
            __atomic_fetch_add(&counter, 1, __ATOMIC_SEQ_CST);
    else
        for (long i = 0; i < TURNS; i++)
            ++*(volatile long *)&counter;
}

static void chains(void)
{
    unsigned long a = 3, b = 5, c = 7, d = 9, factor = 6364136223846793005UL;
#define STEP(value) value *= factor, ({ KEEP(value); })
    if (slow)
        for (long i = 0; i < TURNS; i++)
            STEP(a), STEP(a), STEP(a), STEP(a);
    else
        for (long i = 0; i < TURNS; i++)
            STEP(a), STEP(b), STEP(c), STEP(d);
}

static void calls(void)
{
    static char bytes[1 << 16];
    int file = open("written", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    for (size_t size = slow ? 64 : sizeof bytes, done = 0; done < sizeof bytes * SCALE; done += size)
        CHECK(write(file, bytes, size) > 0);
    work(TURNS);
}

static void copies(void)
{
    static char bytes[1 << 16];
    int file = open("/dev/zero", O_RDONLY);
    for (int i = 0; i < 100 * SCALE; i++)
        CHECK(read(file, bytes, slow ? sizeof bytes : 1) > 0);
    work(TURNS);
}

static void touch(volatile char *memory, size_t size)
{
    for (size_t i = 0; i < size; i += PAGE)
        memory[i] = 1;
}

static char *map(size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* So few pages that their lines would stay in the first-level cache. */
static void faults(void)
{
    size_t size = 4UL * PAGE;
    char *memory = map(size);
    for (int i = 0; i < 100 * SCALE; i++) {
        touch(memory, size);
        madvise(memory, size, slow ? MADV_DONTNEED : MADV_NORMAL);
    }
    work(TURNS);
}

static void flushes(void)
{
    int file = open("written", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    CHECK(write(file, "x", 1) == 1 && (!slow || fsync(file) == 0));
    work(TURNS);
}

static void synced_writes(void)
{
    int file = open("written", O_WRONLY | O_CREAT | O_TRUNC | (slow ? O_DSYNC : 0), 0600);
    CHECK(write(file, "x", 1) == 1);
    work(TURNS);
}

static void *do_nothing(void *unused)
{
    return unused;
}

static void threads(void)
{
    for (int i = 0; i < (slow ? 20 * SCALE : 1); i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, do_nothing, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
    work(TURNS);
}

static void processes(void)
{
    for (int i = 0; slow && i < 3 * SCALE; i++) {
        if (fork() == 0)
            _exit(0);
        wait(NULL);
    }
    work(TURNS);
}

static void sleeps(void)
{
    usleep(slow ? 50000 : 0);
    work(TURNS);
}

static struct {
    _Alignas(128) pthread_mutex_t mutex;
    volatile long counters[2];
} shares[2] = {{.mutex = PTHREAD_MUTEX_INITIALIZER}, {.mutex = PTHREAD_MUTEX_INITIALIZER}};

static void run_two(void *(*job)(void *), int in_turn)
{
    pthread_t pair[2];
    for (long i = 0; i < 2; i++)
        CHECK(pthread_create(&pair[i], NULL, job, (void *)i) == 0 && (!in_turn || pthread_join(pair[i], NULL) == 0));
    for (int i = 0; !in_turn && i < 2; i++)
        pthread_join(pair[i], NULL);
}

static void *work_under_lock(void *index)
{
    pthread_mutex_t *mutex = &shares[slow ? 0 : (long)index].mutex;
    for (int i = 0; i < 10; i++) {
        pthread_mutex_lock(mutex);
        work(TURNS / 10);
        pthread_mutex_unlock(mutex);
    }
    return NULL;
}

static void *count_under_lock(void *index)
{
    pthread_mutex_t *mutex = &shares[slow ? 0 : (long)index].mutex;
    for (long i = 0; i < TURNS / 10; i++) {
        pthread_mutex_lock(mutex);
        shares[(long)index].counters[0]++;
        pthread_mutex_unlock(mutex);
    }
    return NULL;
}

static void *count(void *index)
{
    volatile long *counter = &shares[slow ? 0 : (long)index].counters[(long)index];
    for (long i = 0; i < TURNS * 2L; i++)
        ++*counter;
    return NULL;
}

static void *read_counter(void *index)
{
    volatile long *counter = &shares[slow ? 0 : (long)index].counters[0];
    for (long i = 0; i < TURNS * 2L; i++)
        (void)*counter;
    return NULL;
}

static void *work_alone(void *unused)
{
    work(TURNS);
    return unused;
}

static void long_lock(void)
{
    run_two(work_under_lock, 0);
}

static void short_lock(void)
{
    run_two(count_under_lock, 0);
}

static void serial(void)
{
    run_two(work_alone, slow);
}

static void false_sharing(void)
{
    run_two(count, 0);
}

/* Not slower at all. */
static void shared_reading(void)
{
    run_two(read_counter, 0);
}

static void peak(void)
{
    char *blocks[4];
    for (size_t i = 0; i < LENGTH(blocks); i++) {
        blocks[i] = map(MIB);
        touch(blocks[i], MIB);
        if (!slow)
            munmap(blocks[i], MIB);
    }
    for (size_t i = 0; slow && i < LENGTH(blocks); i++)
        munmap(blocks[i], MIB);
}

/* 8 MiB at once, however they are moved or come to be touched, and 1 GiB that is not. */
static void known_peak(void)
{
    size_t half = 4UL * MIB;
    char *first = map(half), *second = map(half);
    CHECK(map(1024UL * MIB) != MAP_FAILED);
    touch(first, half);
    first = mremap(first, half, 16 * half, MREMAP_MAYMOVE);
    touch(first, half);
    CHECK(read(open("/dev/zero", O_RDONLY), second, half) == (ssize_t)half);
    munmap(first, 16 * half);
    if (fork() == 0) {
        touch(map(half / 2), half / 2);
        _exit(0);
    }
    wait(NULL);
}

/* All the time is the children's, one after the other, and most of it is page faults. */
static void children(void)
{
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) {
            touch(map(4UL * MIB), 4UL * MIB);
            _exit(0);
        }
        wait(NULL);
    }
}

static __attribute__((noinline)) void nap(void)
{
    usleep(20000);
    getppid();
}

static void parts(void)
{
    BENCHGRIND_BEGIN("nap");
    nap();
    BENCHGRIND_END("nap");
    BENCHGRIND_BEGIN("work");
    work(TURNS);
    BENCHGRIND_END("work");
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(division), CASE(atomics),    CASE(chains),        CASE(calls),    CASE(copies),
        CASE(faults),   CASE(flushes),    CASE(synced_writes), CASE(threads),  CASE(processes),
        CASE(sleeps),   CASE(long_lock),  CASE(short_lock),    CASE(serial),   CASE(false_sharing),
        CASE(peak),     CASE(known_peak), CASE(parts),         CASE(children), CASE(shared_reading)};
    slow = argc > 2;
    return run_case(cases, LENGTH(cases), argc > 1 ? argv[1] : NULL);
}
