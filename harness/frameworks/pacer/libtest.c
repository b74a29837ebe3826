/*
 * libtest times one iteration, and from that takes the n that would last a millisecond. It then reads the clock for
 * the start of a pass, and times 50 samples of n iterations and 50 of 5n. Each further pass doubles n. All of this may
 * be inlined into the benchmark's function, so the reads are told by their order. Nothing makes libtest stop within a
 * pass, so the pacer exits, and an earlier run of one iteration has checked what comes after.
 */
#include "harness/frameworks/pacer/pacer.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Before a benchmark, libtest reads the clock once, to time the whole run. */
enum { SAMPLE_NANOSECONDS = 1000000, PASS_SAMPLES = 50, KEPT_READS = 1 << 12, READS_BEFORE = 1 };

/* The first read at each site, in order, and how many reads have been made there. */
static struct visit {
    const struct site *site;
    int64_t time;
    uint64_t ordinal; /* among all reads */
    uint64_t count;
} visits[KEPT_READS];
static unsigned visit_count;
static uint64_t read_count;
static const struct site *previous;

static struct {
    const struct site *start, *stop;
    uint64_t iterations; /* of a sample of the first pass */
    unsigned number;     /* of the latest sample, leaving out those of 5n */
    int64_t started, latest_length, metered_time;
    uint64_t spans;
} samples;

static uint64_t iterations_after(const struct visit *single, const struct visit *single_end)
{
    int64_t length = single_end->time - single->time;
    return length >= SAMPLE_NANOSECONDS ? 1 : SAMPLE_NANOSECONDS / (length > 0 ? length : 1);
}

/* Right before the first sample come the end of the single iteration and the start of the pass, once each. */
static bool can_be_sample(const struct visit *start, const struct visit *stop)
{
    if (start - visits < 3 || stop <= start)
        return false;
    const struct visit *pass = start - 1, *single_end = start - 2;
    return pass->count == 1 && single_end->count == 1 && start->ordinal == single_end->ordinal + 2 &&
           single_end->site->by_elapsed == stop->site->by_elapsed && !start->site->by_elapsed &&
           !pass->site->by_elapsed;
}

/*
 * The start of the single iteration. If the timed code reads the clock, it does so n times as often in a sample. If it
 * does so only now and then, that is deeper in the stack, where either timing may or may not have a frame of its own.
 */
static const struct visit *find_single(const struct visit *start, const struct visit *stop)
{
    const struct visit *end = start - 2;
    uint64_t reads = stop->ordinal - start->ordinal - 1;
    for (const struct visit *visit = end; reads && visit-- > visits;)
        if ((end->ordinal - visit->ordinal - 1) * iterations_after(visit, end) == reads)
            return visit;
    for (const struct visit *visit = end; visit-- > visits;)
        if (visit->site->stack - end->site->stack == start->site->stack - stop->site->stack)
            return visit;
    return reads ? NULL : end - 1;
}

/* Whether the site of @start, which has come round again, starts the samples. */
static bool learn_samples(const struct visit *start, int64_t now)
{
    const struct visit *stop = &visits[visit_count - 1];
    if (stop->site != previous || stop->count != start->count || start->count >= PASS_SAMPLES ||
        !can_be_sample(start, stop))
        return false;
    const struct visit *single = find_single(start, stop);
    if (!single || single->count != 1)
        return false;
    /*
     * Two reads by the timed code look much the same, one place later. If no call of elapsed() tells them from those
     * of libtest, only a loop that outlasts a sample does.
     */
    bool is_in_doubt = !stop->site->by_elapsed && single - visits > READS_BEFORE;
    if (is_in_doubt && now - start->time < 2 * SAMPLE_NANOSECONDS)
        return false;

    samples.iterations = iterations_after(single, start - 2);
    samples.start = start->site;
    samples.stop = stop->site;
    samples.number = start->count - 1;
    samples.latest_length = (now - start->time) / (int64_t)start->count;
    return true;
}

static void observe(const struct site *site, int64_t now)
{
    unsigned index = 0;
    while (index < visit_count && visits[index].site != site)
        index++;
    /* After a pass that was not recognised libtest would go on for three seconds, which takes minutes to count. */
    static unsigned half_passes;
    if (index == visit_count && index && visits[index - 1].count == PASS_SAMPLES && ++half_passes == 2)
        _exit(EXIT_SUCCESS);
    if (index == visit_count && visit_count < KEPT_READS)
        visits[visit_count++] = (struct visit){site, now, read_count, 1};
    else if (index < visit_count && !learn_samples(&visits[index], now))
        visits[index].count++;
    previous = site;
    read_count++;
}

static void end_sample(int64_t now)
{
    samples.latest_length = now - samples.started;
    if (samples.spans == meter.spans)
        return;
    samples.spans = meter.spans;
    samples.metered_time += samples.latest_length;
    meter.iterations += samples.iterations << (samples.number / PASS_SAMPLES);
    if (samples.metered_time >= plan.nanoseconds || samples.number % PASS_SAMPLES == PASS_SAMPLES - 1) {
        meter_report();
        _exit(EXIT_SUCCESS);
    }
}

int64_t libtest_read_clock(const uintptr_t *stack, int64_t now)
{
    const struct site *site = samples.start ? NULL : site_find(stack);
    if (site)
        observe(site, now);
    if (samples.start && site_is_at(samples.start, stack)) {
        samples.number++;
        samples.started = now;
        /* In a short sample the reads themselves would show, so those wait for a later pass. */
        if (meter.iterations || samples.latest_length >= plan.nanoseconds / PASS_SAMPLES)
            meter_start_after_read(samples.stop);
    } else if (samples.start && site_is_at(samples.stop, stack)) {
        end_sample(now);
    }
    return now;
}

bool libtest_try_first(char **arguments)
{
    pid_t child = fork();
    for (char **argument = arguments; !child && *argument; argument++)
        if (!strcmp(*argument, "--bench"))
            *argument = "--test";
    int status = 0;
    if (child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status))
        raise(WTERMSIG(status));
    if (status)
        _exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
    return !child;
}
