/* A function that keeps all registers cannot save the vector ones. */
#if defined __x86_64__ && !defined __clang__
#pragma GCC target("general-regs-only")
#endif

#include "harness/tally/count/stalls.h"

#include "harness/tally/count/cache.h"
#include "harness/tally/count/estimate.h"
#include "harness/tally/count/pages.h"
#include "harness/tally/count/predictor.h"

#include "pub_tool_libcbase.h"

enum { LINE_BITS = 6, SECOND_LEVEL_BITS = 14, TLB_PAGES = 2048, PREFETCH_REACH = 3 << LINE_BITS };
enum { CONTEXT_BITS = 14, LONG_HISTORY = 24 };

UInt stalls_targets[1 << TARGET_BITS];

static Addr latest_in_page[TLB_PAGES]; /* the address that last missed there */

KEEPS_REGISTERS Bool stalls_miss(UWord access, Addr address, UWord missed_last_level)
{
    enum { WINDOW = WINDOW_CYCLES * CYCLE, LEAST_GAP = WINDOW / PARALLEL_MISSES };
    static const UShort latencies[] = {CYCLES_OF_SECOND_LEVEL, CYCLES_OF_LAST_LEVEL, CYCLES_OF_MEMORY};
    static const UShort streams[] = {STREAM_OF_SECOND_LEVEL, STREAM_OF_LAST_LEVEL, STREAM_OF_MEMORY};
    static UShort second_level[1 << SECOND_LEVEL_BITS];
    static ULong last_miss[3];

    UWord line = address >> LINE_BITS;
    UShort tag = line >> SECOND_LEVEL_BITS, *held = &second_level[(line ^ tag * 0x2f41) % (1 << SECOND_LEVEL_BITS)];
    UWord level = missed_last_level + ((*held != tag) | missed_last_level);
    *held = tag;

    Addr *latest = &latest_in_page[(address >> PAGE_BITS) % TLB_PAGES], before = *latest;
    *latest = address;
    if (address - before + PREFETCH_REACH <= 2 * PREFETCH_REACH) {
        estimate_add(COST_MEMORY, streams[level]);
        return False;
    }

    /* Nothing overlaps across a misprediction, and nothing waits for a store. */
    ULong now = recent.work + recent.mispredictions * WINDOW, gap = now - last_miss[level];
    last_miss[level] = now;
    gap = gap > WINDOW || (access & ACCESS_CHASES) ? WINDOW : gap;
    gap = gap < LEAST_GAP || (access & ACCESS_WRITES) ? LEAST_GAP : gap;
    Bool walks = (address ^ before) >> PAGE_BITS != 0;
    estimate.work[COST_MEMORY] += (latencies[level] + walks * CYCLES_OF_PAGE_WALK) * gap / WINDOW_CYCLES;
    return walks && !pages_is_touched(address);
}

KEEPS_REGISTERS void stalls_conditional(UWord unused, UWord also_unused, UInt site, ULong *misses)
{
    static UShort contexts[1 << CONTEXT_BITS]; /* a tag above a counter */
    (void)unused, (void)also_unused;

    UInt history = recent.history, taken = history & 1;
    UChar *counter = &predictor_counters(site)[history >> 1 & PREDICTOR_HISTORY_MASK];
    UInt state = *counter;
    *counter = state + 2 * taken - 1;
    *misses += (state >> 1) ^ taken;

    /* The host cannot foresee any of this, so tables stand in for branches. A context that is new counts as state 4. */
    static const UChar next_states[] = {0, 1, 0, 2, 1, 3, 2, 3, 1, 2};
    UInt hash = ((history >> 1 << (32 - LONG_HISTORY)) + site) * 0x9e3779b1;
    hash = (hash ^ hash >> 15) * 0x85ebca6b;
    UShort *context = &contexts[hash >> (32 - CONTEXT_BITS)];
    UInt tag = hash >> 2 & 0xfffc, known = VG_MIN(*context ^ tag, 4);
    *context = tag | next_states[2 * known + taken];
    recent.mispredictions += ((0xc | (state & 2) << 3) >> known & 1) ^ taken;
}

void stalls_indirect(UInt path_factor, Addr target, UWord missed)
{
    UInt *predicted = &stalls_targets[recent.path * path_factor >> (32 - TARGET_BITS)];
    recent.path = recent.path << PATH_SHIFT ^ target;
    recent.mispredictions += missed && *predicted != (UInt)target;
    *predicted = target;
}

void stalls_forget_pages(Addr start, SizeT size)
{
    for (UWord page = 0; page < TLB_PAGES && page << PAGE_BITS < size; page++) {
        Addr *latest = &latest_in_page[((start >> PAGE_BITS) + page) % TLB_PAGES];
        if (*latest - start < size)
            *latest = 0;
    }
}
