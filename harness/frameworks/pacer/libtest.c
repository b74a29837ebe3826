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

enum { SAMPLE_NANOSECONDS = 1000000, PASS_SAMPLES = 50, KEPT_READS = 1 << 12, SAME_FUNCTION_WORDS = 64 };

/* The first read at each site, in order, and how many reads have been made there. */
static struct visit {
    const struct site *site, *after; /* the site of the read before */
    int64_t time;
    uint64_t count;
} visits[KEPT_READS];
static unsigned visit_count;
static const struct site *previous;

static struct {
    const struct site *start, *stop;
    uint64_t iterations; /* of a sample of the first pass */
    unsigned number;     /* of the latest sample, leaving out those of 5n */
    int64_t started, latest_length, metered_time;
    uint64_t spans;
} samples;

static bool is_beside(const struct site *first, const struct site *second)
{
    return labs(first->stack - second->stack) <= SAME_FUNCTION_WORDS;
}

/*
 * Whether the visit at @index began the first sample, which the latest read has ended. Before it came the end of the
 * single iteration and the start of the pass, and all four were read once, unlike anything in a loop of the user's.
 */
static bool learn_samples(unsigned index)
{
    const struct visit *start = &visits[index], *pass = start - 1, *single_end = start - 2,
                       *stop = &visits[visit_count - 1];
    if (index < 3 || start->count != 1 || pass->count != 1 || single_end->count != 1 || stop == start ||
        stop->count != 1 || stop->site != previous || start->after != pass->site || pass->after != single_end->site ||
        stop->site->stack != single_end->site->stack || !is_beside(pass->site, start->site))
        return false;

    /* Two inlined reads of the timed code look the same, one place later. But libtest ends with elapsed(). */
    const struct site *earlier = single_end[-1].site;
    if (stop->site->stack == start->site->stack && earlier->stack != stop->site->stack &&
        is_beside(earlier, stop->site))
        return false;

    /* The timed code, where it was inlined, has as many sites at this depth in the single iteration as in a sample. */
    unsigned inlined = 0;
    for (const struct visit *visit = start + 1; visit < stop; visit++)
        inlined += visit->site->stack == start->site->stack;
    for (unsigned i = index - 2; i-- > 0;) {
        if (visits[i].site->stack != start->site->stack || inlined--)
            continue;
        int64_t single = single_end->time - visits[i].time;
        samples.iterations = single >= SAMPLE_NANOSECONDS ? 1 : SAMPLE_NANOSECONDS / (single > 0 ? single : 1);
        samples.start = start->site;
        samples.stop = stop->site;
        samples.latest_length = stop->time - start->time;
        return true;
    }
    return false;
}

static void observe(const struct site *site, int64_t now)
{
    unsigned index = 0;
    while (index < visit_count && visits[index].site != site)
        index++;
    if (index == visit_count && visit_count < KEPT_READS)
        visits[visit_count++] = (struct visit){site, previous, now, 1};
    else if (index < visit_count && !learn_samples(index))
        visits[index].count++;
    previous = site;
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
