/* Stands in for clock_gettime(), and meters the spans that the harness times. */
#include "harness/frameworks/pacer/pacer.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REGION "timed-0"

struct plan plan;
struct meter meter;

static int (*real_clock)(clockid_t clock, struct timespec *time);
static const struct site *next_end;

/* Set on the main thread alone, where both harnesses run, and not while the pacer itself is at work. */
static __thread bool watching __attribute__((tls_model("initial-exec")));

static int read_real_clock(clockid_t clock, struct timespec *time)
{
    /* Another library's constructor may be the first to ask. */
    if (!real_clock)
        *(void **)&real_clock = dlsym(RTLD_NEXT, "clock_gettime");
    return real_clock(clock, time);
}

static int64_t nanoseconds_of(clockid_t clock)
{
    struct timespec time;
    read_real_clock(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

void meter_start_after_read(const struct site *end)
{
    next_end = end;
}

void meter_report(void)
{
    FILE *file = fopen(plan.report, "we");
    if (!file)
        return;
    if (meter.iterations)
        fprintf(file, "%" PRIu64 " %" PRId64 " %" PRId64 "\n", meter.iterations, meter.wall, meter.cpu);
    fclose(file);
}

/* Apart from its caller, so that as little as can be of our own work is inside a span. */
__attribute__((noinline)) static void answer(const uintptr_t *stack, struct timespec *time)
{
    watching = false;
    int64_t now = nanoseconds_of(CLOCK_MONOTONIC);
    if (meter.end && plan.mode == PACER_TIME) {
        meter.wall += now;
        meter.cpu += nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID);
    }
    meter.spans += meter.end != NULL;
    meter.end = next_end = NULL;
    now = (plan.harness == HARNESS_CRITERION ? criterion_read_clock : libtest_read_clock)(stack, now);
    *time = (struct timespec){now / SECOND, now % SECOND};
    watching = true;
    meter.end = next_end;
    if (meter.end && plan.mode == PACER_TIME) {
        meter.cpu -= nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID);
        meter.wall -= nanoseconds_of(CLOCK_MONOTONIC);
    }
}

/* Not by the C library, which would take longer and set errno. */
static inline void mark(const char *path)
{
    if (plan.mode != PACER_COUNT)
        return;
#if defined(__x86_64__)
    long number = SYS_access;
    __asm__ volatile("syscall" : "+a"(number) : "D"(path), "S"(F_OK) : "rcx", "r11", "memory");
#else
    int saved = errno;
    access(path, F_OK);
    errno = saved;
#endif
}

__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *time)
{
    const uintptr_t *stack = __builtin_frame_address(0);
    if (!watching || clock != CLOCK_MONOTONIC || (meter.end && !site_is_at(meter.end, stack)))
        return read_real_clock(clock, time);
    if (meter.end)
        mark("/benchgrind/end/" REGION);
    answer(stack, time);
    if (meter.end)
        mark("/benchgrind/begin/" REGION);
    return 0;
}

static void stop_watching(void)
{
    watching = false;
}

static bool read_plan(const char *program)
{
    char *text = getenv(PACER_VARIABLE);
    const char *paced = getenv(PACED_VARIABLE);
    if (!text || !paced || strcmp(paced, program) != 0)
        return false;
    plan.harness = (enum harness)strtoul(text, &text, 10);
    plan.mode = (enum pacer_mode)strtoul(text, &text, 10);
    plan.nanoseconds = strtoll(text, &text, 10);
    plan.iterations = strtoull(text, &text, 10);
    plan.place = (unsigned)strtoul(text, &text, 10);
    plan.report = text + strspn(text, " ");
    return true;
}

/* Programs that the benchmark starts are to be left alone. */
static void leave_environment(void)
{
    char *preloads = getenv("LD_PRELOAD"), *name = preloads ? strstr(preloads, "/" PACER_FILE) : NULL, *start = name;
    while (start && start > preloads && start[-1] != ':')
        start--;
    if (start)
        memset(start, ':', name - start + strlen("/" PACER_FILE));
    unsetenv(PACER_VARIABLE);
}

__attribute__((constructor)) static void start(int count, char **arguments)
{
    if (count < 1 || !read_plan(arguments[0]))
        return;
    leave_environment();
    meter_report();
    /* A program with another harness might take --list for the order to run. */
    if (!symbols_load(arguments[0], plan.harness))
        _exit(EXIT_SUCCESS);
    if (plan.mode == PACER_LIST || (plan.harness == HARNESS_LIBTEST && libtest_try_first(arguments)))
        return;
    pthread_atfork(NULL, NULL, stop_watching);
    watching = true;
}
