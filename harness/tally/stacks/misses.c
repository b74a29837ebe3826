/* A function that keeps all registers cannot save the vector ones. */
#if defined __x86_64__ && !defined __clang__
#pragma GCC target("general-regs-only")
#endif

#include "harness/tally/stacks/misses.h"

#include "harness/tally/count/estimate.h"
#include "harness/tally/stacks/cells.h"
#include "harness/tally/stacks/holders.h"
#include "harness/tally/stacks/table.h"
#include "harness/tally/stacks/units.h"

#include "pub_tool_libcbase.h"

enum { SUM_BITS = 13 };

/* Of the accesses and branches that missed lately. */
static struct sum {
    ULong key;
    ULong misses[2], work;
} sums[1 << SUM_BITS];

static const ULong *totals;
static ULong seen[EVENT_COUNT], seen_stalls, seen_kernel_work;

void misses_start(void)
{
    totals = costs_place(0)->counts;
}

static inline ULong new_stalls(void)
{
    return estimate_stalls() - seen_stalls;
}

static inline struct sum *sum_at(ULong key)
{
    return &sums[key * 0x9e3779b97f4a7c15 >> (64 - SUM_BITS)];
}

/* What follows a branch's misses in the totals stays zero. */
static inline void add_to(struct sum *sum, UInt event, ULong work)
{
    for (UInt level = 0; level < 2; level++) {
        sum->misses[level] += totals[event + level] - seen[event + level];
        seen[event + level] = totals[event + level];
    }
    sum->work += work;
    seen_stalls += work;
}

KEEPS_REGISTERS Bool misses_try(UWord unused, UWord also_unused, UWord still_unused, UWord tag)
{
    (void)unused, (void)also_unused, (void)still_unused;
    UInt event = atom_column(tag);
    ULong work = new_stalls(), key = key_of_pair(recent.context, tag);
    if (!work && totals[event] == seen[event])
        return True;
    struct sum *sum = sum_at(key);
    if (sum->key != key || holders_unplaced)
        return False;
    add_to(sum, event, work);
    return True;
}

static void empty(struct sum *sum)
{
    UInt context = sum->key >> 32, atom = sum->key & ~TAG_IN_RUNTIME;
    void (*add)(UInt, UInt, Long) = sum->key & TAG_IN_RUNTIME ? cells_add_merged : cells_add;
    add(context, atom, sum->misses[0]);
    add(context, atom + 1, sum->misses[1]);
    add(context, atom_of(atom_position(atom), COLUMN_WORK), sum->work);
    *sum = (struct sum){0};
}

void misses_note(UWord tag)
{
    if (misses_try(0, 0, 0, tag))
        return;
    ULong key = key_of_pair(recent.context, tag);
    struct sum *sum = sum_at(key);
    if (sum->key != key)
        empty(sum);
    sum->key = key;
    add_to(sum, atom_column(tag), new_stalls());
    holders_place(recent.context, atom_position(tag & ~TAG_IN_RUNTIME));
}

static ULong take_work(void)
{
    ULong before = seen_stalls + seen_kernel_work;
    seen_stalls = estimate_stalls();
    seen_kernel_work = estimate_plain_work() - recent.work;
    return seen_stalls + seen_kernel_work - before;
}

void misses_charge(UInt context, UInt position)
{
    cells_add(context, atom_of(position, COLUMN_WORK), take_work());
    holders_place(context, position);
}

void misses_flush(void)
{
    for (UInt i = 0; i < 1 << SUM_BITS; i++)
        empty(&sums[i]);
}

void misses_reset(void)
{
    VG_(memset)(sums, 0, sizeof sums);
    VG_(memset)(seen, 0, sizeof seen);
    take_work();
}
