#include "harness/tally/count/estimate.h"

#include "harness/tally/count/options.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"

struct estimate estimate;
struct estimate_observer estimate_observer;

static ULong origin[COST_COUNT];

static void read_raw(ULong costs[COST_COUNT])
{
    for (enum cost kind = 0; kind < COST_KINDS; kind++)
        costs[kind] = estimate.work[kind];
    costs[COST_CHAINS] = recent.work - costs[COST_COSTLY];
    costs[COST_BRANCHES] = recent.mispredictions * CYCLES_OF_MISPREDICTION * CYCLE;
    costs[COST_CYCLES] = estimate_work();
    costs[COST_CALL_COUNT] = estimate.calls;
}

void estimate_reset(void)
{
    read_raw(origin);
}

void estimate_read(ULong instructions, ULong costs[COST_COUNT])
{
    read_raw(costs);
    for (enum cost cost = 0; cost < COST_COUNT; cost++)
        costs[cost] -= origin[cost];
    costs[COST_ISSUE] = VG_MIN(instructions * WORK_OF_INSTRUCTION, costs[COST_CHAINS]);
    costs[COST_CHAINS] -= costs[COST_ISSUE];
}

Bool estimate_is_whole(void)
{
    return options.simulate_caches && options.simulate_branches;
}

void estimate_format(const ULong costs[COST_COUNT], HChar *text)
{
    static const HChar *const names[] = {"est_issue",  "est_chains",  "est_costly", "est_branches",
                                         "est_memory", "est_sharing", "est_faults", "est_syscalls",
                                         "est_copies", "est_tasks",   "est_cycles"};
    for (enum cost cost = 0; estimate_is_whole() && cost <= COST_CYCLES; cost++)
        text += VG_(sprintf)(text, " %s=%lld", names[cost], VG_MAX((Long)costs[cost], 0) / CYCLE);
    VG_(sprintf)(text, " syscalls=%llu", costs[COST_CALL_COUNT]);
}
