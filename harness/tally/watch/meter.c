#include "harness/tally/watch/meter.h"

#include "harness/tally/count/costs.h"
#include "harness/tally/watch/allocations.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

struct share {
    UInt holds;
    struct reading others; /* what other threads have added to the totals */
    struct reading paused; /* the totals when it last stopped running */
};

static struct share *shares;
static ThreadId running;

void meter_start(void)
{
    shares = VG_(calloc)("tally.shares", VG_N_THREADS, sizeof *shares);
}

static void add_place(const struct place *place, const ULong counts[EVENT_COUNT], void *totals)
{
    (void)place;
    for (UInt i = 0; i < METER_ALLOCS; i++)
        ((struct reading *)totals)->values[i] += counts[i];
}

static struct reading read_totals(void)
{
    struct reading totals = {{[METER_ALLOCS] = allocations.count, [METER_ALLOC_BYTES] = allocations.bytes}};
    costs_visit(add_place, &totals);
    elapsed_read(totals.values + METER_ELAPSED);
    estimate_read(totals.values[EVENT_IR], totals.values + METER_COSTS);
    return totals;
}

void meter_resume(ThreadId thread)
{
    struct share *from = &shares[running], *to = &shares[thread];
    if (thread != running && (from->holds || to->holds)) {
        from->paused = read_totals();
        reading_add_span(&to->others, &to->paused, &from->paused);
        elapsed_read_previous(from->paused.values + METER_ELAPSED);
    }
    running = thread;
}

void meter_reset(void)
{
    for (ThreadId thread = 0; thread < VG_N_THREADS; thread++)
        shares[thread].others = shares[thread].paused = (struct reading){0};
}

void meter_hold(void)
{
    shares[running].holds++;
}

void meter_release(ThreadId thread)
{
    shares[thread].holds--;
}

void meter_read(ThreadId thread, struct reading *reading)
{
    *reading = thread == running ? read_totals() : shares[thread].paused;
    for (UInt i = 0; i < METER_ELAPSED; i++)
        reading->values[i] -= shares[thread].others.values[i];
}

void meter_read_process(struct reading *reading)
{
    *reading = read_totals();
}

void reading_add_span(struct reading *sum, const struct reading *start, const struct reading *end)
{
    for (UInt i = 0; i < METER_COUNT; i++)
        sum->values[i] += end->values[i] - start->values[i];
}

static void write_costs(VgFile *file, const struct reading *reading)
{
    HChar text[40 * COST_COUNT];
    estimate_format(reading->values + METER_COSTS, text);
    VG_(fprintf)(file, "%s", text);
}

void meter_describe(VgFile *file)
{
    struct reading totals = read_totals();
    VG_(fprintf)(file, "desc: costs: image");
    write_costs(file, &totals);
    VG_(fprintf)(file, "\n");
}

void reading_write(VgFile *file, const struct reading *reading)
{
    HChar times[40 * ELAPSED_COUNT];
    for (UInt i = 0; i < METER_ALLOCS; i++)
        if (costs_event_name(i))
            VG_(fprintf)(file, " %s=%llu", costs_event_name(i), reading->values[i]);
    write_costs(file, reading);
    elapsed_format(reading->values + METER_ELAPSED, times);
    VG_(fprintf)(file, "%s", times);
    if (!allocations_hidden())
        allocations_write(file, reading->values[METER_ALLOCS], reading->values[METER_ALLOC_BYTES]);
    VG_(fprintf)(file, "\n");
}

void word_write(VgFile *file, const HChar *text)
{
    VG_(fprintf)(file, " ");
    for (const UChar *byte = (const UChar *)text; *byte; byte++) {
        if (*byte > ' ' && *byte <= '~' && *byte != '%')
            VG_(fprintf)(file, "%c", *byte);
        else
            VG_(fprintf)(file, "%%%02X", *byte);
    }
}
