/*
 * Under --profile-time 1, criterion only warms up: it runs rounds of 1, 2, 4... iterations until they have taken a
 * second. In each, a method of Bencher reads the clock first and last, for that sum alone, and between those two around
 * each batch that it times. The outer pair is told that no time has passed, and at last that the second is over.
 */
#include "harness/frameworks/pacer/pacer.h"

#include <stddef.h>

/* The opening read is told a time this far ahead. A negative difference is zero to Rust. */
#define LEAD (1000000 * SECOND)

enum { WARM_UP_SHARE = 4, LAST_ROUND = 62, KEPT_READS = 4096 };

static struct benchmark {
    const struct site *opening, *closing; /* the latter is known after the first round */
    struct site start, stop;              /* of a batch */
    bool is_certain;                      /* of those two, for all rounds */
    unsigned round;
    bool metered;                       /* this round */
    uint64_t earlier_spans, seen_spans; /* at the opening, and at the latest read */
    int64_t opened, warm_up_time, metered_time;

    /* The reads inside a round that is not metered. Past the limit, the last is replaced. */
    const struct site *reads[KEPT_READS];
    unsigned read_count;
    int64_t latest;
} now_running;
static unsigned place;

/* If one function made both reads in the same way, the number of frames below it. Else 0. */
static unsigned frames_below_caller(const struct site *read, const struct site *other)
{
    unsigned differences = 0, frames = 0;
    for (unsigned i = 0; read->stack == other->stack && read->size == other->size && i < read->size; i++)
        if (read->returns[i].address != other->returns[i].address && !differences++)
            frames = i;
    return differences == 1 ? frames : 0;
}

/* The same if the Bencher made this read, by its timer or directly. */
static unsigned frames_below_bencher(const struct benchmark *benchmark, const struct site *read)
{
    unsigned frames = read->timer_frames ? read->timer_frames : frames_below_caller(read, benchmark->opening);
    return frames ? frames : frames_below_caller(read, benchmark->closing);
}

/*
 * The timed code and its set-up may read the clock too. If they were not inlined, the Bencher made just two reads in
 * the first round. Any like those then start and stop a batch, since batches of one and of many have different sites.
 */
static void learn_batches(struct benchmark *benchmark)
{
    const struct site *first = NULL, *last = NULL;
    unsigned own_reads = 0;
    for (unsigned i = 0; i < benchmark->read_count; i++) {
        if (frames_below_bencher(benchmark, benchmark->reads[i])) {
            last = benchmark->reads[i];
            first = own_reads++ ? first : last;
        }
    }
    if (own_reads < 2) {
        /* A closure of iter_custom(), or else one that keeps time by other means: then the whole round counts. */
        bool has_pair = benchmark->read_count >= 2;
        first = has_pair ? benchmark->reads[0] : benchmark->opening;
        last = has_pair ? benchmark->reads[benchmark->read_count - 1] : benchmark->closing;
    }
    benchmark->start = *first;
    benchmark->stop = *last;
    benchmark->is_certain = benchmark->round == 0 && own_reads == 2;
    if (benchmark->is_certain) {
        benchmark->start.size = frames_below_bencher(benchmark, first);
        benchmark->stop.size = frames_below_bencher(benchmark, last);
    }
}

/* Returns whether that was the last. */
static bool close_round(struct benchmark *benchmark, int64_t now)
{
    bool has_spans = meter.spans > benchmark->earlier_spans;
    if (has_spans)
        meter.iterations += UINT64_C(1) << benchmark->round;
    else if (!benchmark->is_certain)
        learn_batches(benchmark);
    *(has_spans ? &benchmark->metered_time : &benchmark->warm_up_time) += now - benchmark->opened;
    benchmark->round++;
    if (place != plan.place || benchmark->round > LAST_ROUND)
        return true;
    if (plan.iterations && meter.iterations)
        return !(plan.iterations >> benchmark->round);
    /* Without a span the rounds would never end. */
    return benchmark->metered_time >= plan.nanoseconds ||
           (!has_spans && benchmark->round > 8 && benchmark->warm_up_time > 64 * plan.nanoseconds);
}

static int64_t open_round(struct benchmark *benchmark, int64_t now)
{
    if (benchmark->opened && !benchmark->closing) {
        benchmark->closing = benchmark->read_count ? benchmark->reads[--benchmark->read_count] : benchmark->opening;
        close_round(benchmark, benchmark->latest);
    }
    bool is_due = plan.iterations ? (plan.iterations & ((UINT64_C(2) << benchmark->round) - 1)) != 0
                                  : benchmark->warm_up_time >= plan.nanoseconds / WARM_UP_SHARE;
    benchmark->metered = place == plan.place && benchmark->round > 0 && is_due;
    benchmark->earlier_spans = meter.spans;
    benchmark->read_count = 0;
    benchmark->opened = now;
    return now + LEAD;
}

static int64_t end_benchmark(struct benchmark *benchmark, int64_t now)
{
    if (place++ == plan.place)
        meter_report();
    benchmark->opening = benchmark->closing = NULL;
    benchmark->opened = benchmark->warm_up_time = benchmark->metered_time = benchmark->round = 0;
    benchmark->metered = benchmark->is_certain = false;
    return now + LEAD + 2 * SECOND;
}

int64_t criterion_read_clock(const uintptr_t *stack, int64_t now)
{
    struct benchmark *benchmark = &now_running;
    const struct site *site = site_find(stack);
    if (site && !benchmark->opening && site->in_bencher)
        benchmark->opening = site;
    if (!site || !benchmark->opening || !site->in_bencher)
        return now;
    /* Where a batch starts and stops at one depth, the read that has just stopped it must not start the next. */
    bool has_stopped = meter.spans > benchmark->seen_spans;
    benchmark->seen_spans = meter.spans;
    if (site == benchmark->closing)
        return close_round(benchmark, now) ? end_benchmark(benchmark, now) : now;

    int64_t told = now;
    if (site == benchmark->opening) {
        told = open_round(benchmark, now);
    } else {
        benchmark->read_count += benchmark->read_count < KEPT_READS;
        benchmark->reads[benchmark->read_count - 1] = site;
        benchmark->latest = now;
    }
    if (benchmark->metered && !has_stopped && site_is_at(&benchmark->start, stack) &&
        !(benchmark->is_certain && site == benchmark->opening))
        meter_start_after_read(&benchmark->stop);
    return told;
}
