/* Microbenchmarks for the constants of tally's model machine. Each figure is the best of several rounds. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP(value) __asm__ volatile("" : "+r"(value))
#define TIMES(count) for (long turn = 0; turn < (count); turn++)

enum { ROUNDS = 7, KIB = 1024, MIB = KIB * KIB, PAGE = 4096, LINE = 64, BLOCK = 64 * KIB };

static char block[BLOCK], *program;
static int file, channel[2], sockets[2];
static void **ring;

static void need(long holds)
{
    if (!holds) {
        perror("prices");
        exit(2);
    }
}

static void multiply(long count)
{
    unsigned long x = 3;
    TIMES (count) {
        x *= x;
        KEEP(x);
    }
}

static void divide(long count)
{
    volatile double divisor = 1.0000001;
    double x = 1, y = divisor;
    TIMES (count)
        x /= y;
    divisor = x;
}

static void atomic(long count)
{
    static long counter;
    TIMES (count)
        __atomic_fetch_add(&counter, 1, __ATOMIC_SEQ_CST);
}

/* Every other turn is mispredicted. */
static void mispredict(long count)
{
    unsigned long x = 1;
    TIMES (2 * count) {
        x = x * 6364136223846793005UL + 1;
        if (x >> 63)
            __asm__ volatile("nop");
    }
}

static void make_ring(size_t size)
{
    size_t lines = size / LINE, step = LINE / sizeof *ring;
    unsigned seed = 1;
    ring = aligned_alloc(PAGE, size);
    for (size_t i = 0; i < lines; i++) {
        size_t other = i ? rand_r(&seed) % i : 0;
        ring[i * step] = i ? ring[other * step] : NULL;
        ring[other * step] = &ring[i * step];
    }
}

static void chase(long count)
{
    TIMES (count)
        ring = *ring;
}

static void read_clock(long count)
{
    struct timespec time;
    TIMES (count)
        clock_gettime(CLOCK_MONOTONIC, &time);
}

static void plain_call(long count)
{
    TIMES (count)
        syscall(SYS_getppid);
}

static void file_call(long count)
{
    TIMES (count)
        need(pwrite(file, block, 1, 0) == 1);
}

static void path_call(long count)
{
    struct stat status;
    TIMES (count)
        need(stat("/usr/include/stdio.h", &status) == 0);
}

static char *map(size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void mapping_call(long count)
{
    TIMES (count / 2)
        munmap(map(BLOCK), BLOCK);
}

static void socket_call(long count)
{
    TIMES (count)
        need(write(sockets[0], block, 1) == 1 && read(sockets[1], block, 1) == 1);
}

static void folder_change(long count)
{
    TIMES (count / 2)
        need(close(open("made", O_CREAT | O_WRONLY, 0600)) == 0 && unlink("made") == 0);
}

static void touch_and_unmap(volatile char *memory, long pages, int writes)
{
    TIMES (pages) {
        if (writes)
            memory[turn * PAGE] = 1;
        else
            (void)memory[turn * PAGE];
    }
    munmap((void *)memory, pages * PAGE);
}

static void fault(long count)
{
    touch_and_unmap(map(count * PAGE), count, 1);
}

static void file_fault(long count)
{
    touch_and_unmap(mmap(NULL, count * PAGE, PROT_READ, MAP_PRIVATE, file, 0), count, 0);
}

static void *answer(void *count)
{
    TIMES ((long)count)
        need(read(sockets[1], block, 1) == 1 && write(channel[1], block, 1) == 1);
    return NULL;
}

static void switch_threads(long count)
{
    pthread_t thread;
    pthread_create(&thread, NULL, answer, (void *)(count / 2));
    TIMES (count / 2)
        need(write(sockets[0], block, 1) == 1 && read(channel[0], block, 1) == 1);
    pthread_join(thread, NULL);
}

static void start_thread(long count)
{
    pthread_t thread;
    TIMES (count)
        need(pthread_create(&thread, NULL, answer, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void start_process(long count)
{
    TIMES (count / 2) {
        if (fork() == 0)
            _exit(0);
        wait(NULL);
    }
}

static void start_program(long count)
{
    pid_t child;
    TIMES (count)
        need(posix_spawn(&child, program, NULL, NULL, (char *[]){program, "quit", NULL}, environ) == 0 && wait(NULL));
}

static void write_bytes(long count)
{
    need(ftruncate(file, 0) == 0);
    TIMES (count *KIB / BLOCK)
        need(pwrite(file, block, BLOCK, turn * BLOCK) == BLOCK);
}

static void read_bytes(long count)
{
    TIMES (count *KIB / BLOCK)
        need(pread(file, block, BLOCK, turn * BLOCK) == BLOCK);
}

static void pipe_bytes(long count)
{
    TIMES (count *KIB / BLOCK / 2)
        need(write(channel[1], block, BLOCK) == BLOCK && read(channel[0], block, BLOCK) == BLOCK);
}

static void list_bytes(long count)
{
    for (long left = count * KIB; left > 0;) {
        int folder = open("/usr/bin", O_RDONLY);
        for (ssize_t size; (size = getdents64(folder, block, BLOCK)) > 0;)
            left -= size;
        close(folder);
    }
}

static void flush(long count)
{
    TIMES (count)
        need(pwrite(file, block, 1, 0) == 1 && fsync(file) == 0);
}

static double seconds_for_one(void (*run)(long), long count)
{
    double best = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        run(count);
        clock_gettime(CLOCK_MONOTONIC, &end);
        double seconds = (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
        best = seconds < best ? seconds : best;
    }
    return best / (double)count;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *constant;
        void (*run)(long);
        long count;
        size_t ring_size;
    } cases[] = {
        {"CYCLES_OF_DIVIDE", divide, 1000000, 0},
        {"BUSY_ATOMIC", atomic, 1000000, 0},
        {"CYCLES_OF_MISPREDICTION", mispredict, 500000, 0},
        {"CYCLES_OF_CLOCK_READ", read_clock, 100000, 0},
        {"CYCLES_OF_CALL", plain_call, 20000, 0},
        {"CYCLES_OF_FILE_CALL", file_call, 5000, 0},
        {"CYCLES_OF_PATH_CALL", path_call, 5000, 0},
        {"CYCLES_OF_MAPPING_CALL", mapping_call, 5000, 0},
        {"CYCLES_OF_SOCKET_CALL", socket_call, 2000, 0},
        {"CYCLES_OF_FOLDER_CHANGE", folder_change, 500, 0},
        {"CYCLES_OF_SWITCH", switch_threads, 1000, 0},
        {"CYCLES_OF_THREAD", start_thread, 100, 0},
        {"CYCLES_OF_FORK", start_process, 40, 0},
        {"CYCLES_OF_EXEC", start_program, 20, 0},
        {"CYCLES_OF_FAULT", fault, 4096, 0},
        {"CYCLES_OF_WRITING", write_bytes, 16384, 0},
        {"CYCLES_OF_READING", read_bytes, 16384, 0},
        {"CYCLES_OF_FILE_FAULT", file_fault, 4096, 0},
        {"CYCLES_OF_PIPING", pipe_bytes, 16384, 0},
        {"CYCLES_OF_LISTING", list_bytes, 1024, 0},
        {"NANOSECONDS_OF_DISK", flush, 10, 0},
        {"CYCLES_OF_LOAD", chase, 1000000, 16UL * KIB},
        {"CYCLES_OF_SECOND_LEVEL", chase, 500000, 256UL * KIB},
        {"CYCLES_OF_LAST_LEVEL", chase, 200000, 4UL * MIB},
        {"CYCLES_OF_MEMORY", chase, 100000, 256UL * MIB},
    };
    if (argc > 1)
        return 0;
    program = argv[0];
    file = open("data", O_RDWR | O_CREAT, 0600);
    need(file >= 0 && pipe(channel) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);

    /* A multiplication takes three cycles on all current cores. */
    double cycle = seconds_for_one(multiply, 3000000) / 3;
    printf("CYCLES_PER_NANOSECOND %.2f\n", 1e-9 / cycle);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (cases[i].ring_size)
            make_ring(cases[i].ring_size);
        double seconds = seconds_for_one(cases[i].run, cases[i].count);
        printf("%s %.0f\n", cases[i].constant, seconds / (cases[i].constant[0] == 'N' ? 1e-9 : cycle));
    }
    return 0;
}
