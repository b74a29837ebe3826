/* What this process's work has cost on the model machine so far, in sixteenths of a cycle. The totals only grow, since
 * the pinned clock follows them. */
#pragma once

#include "harness/tally/count/prices.h"
#include "harness/tally/count/recent.h"

/* The first three add up to recent.work, and the fourth is the price of recent.mispredictions. */
enum cost {
    COST_ISSUE,
    COST_CHAINS,
    COST_COSTLY,
    COST_BRANCHES,
    COST_MEMORY,
    COST_SHARING,
    COST_FAULTS,
    COST_SYSCALLS,
    COST_COPIES,
    COST_TASKS,
    COST_KINDS,

    COST_CYCLES = COST_KINDS, /* their sum */
    COST_CALL_COUNT,
    COST_COUNT
};

extern struct estimate {
    ULong work[COST_KINDS];
    ULong calls;
} estimate;

enum wait_kind { WAIT_SLEEP, WAIT_DISK, WAIT_LOCK, WAIT_THREAD, WAIT_CORE, WAIT_SPIN };

/* For whoever wants to know where a cost arises. Each is called in the thread concerned, and may be NULL. */
extern struct estimate_observer {
    void (*system_call)(UWord number); /* before its cost is added */
    void (*page_touched)(Addr page);   /* in the middle of a block */
    void (*page_returned)(Addr page);
    void (*contended)(ThreadId thread); /* after the cost of sharing is added for the work since the last time */
    void (*wait_ended)(enum wait_kind kind, Long nanoseconds, Int waker_id); /* 0 if no thread ended it */
} estimate_observer;

/* The work that is the same whatever is simulated. */
static inline ULong estimate_plain_work(void)
{
    return recent.work + estimate.work[COST_SYSCALLS] + estimate.work[COST_COPIES] + estimate.work[COST_TASKS];
}

/* The rest. */
static inline ULong estimate_stalls(void)
{
    return recent.mispredictions * CYCLES_OF_MISPREDICTION * CYCLE + estimate.work[COST_MEMORY] +
           estimate.work[COST_SHARING] + estimate.work[COST_FAULTS];
}

static inline ULong estimate_work(void)
{
    return estimate_plain_work() + estimate_stalls();
}

static inline void estimate_add(enum cost kind, ULong cycles)
{
    estimate.work[kind] += cycles * CYCLE;
}

/* Makes estimate_read() start again from zero. */
void estimate_reset(void);

/* In sixteenths, but for the calls. Differences of two readings stay exact that way. */
void estimate_read(ULong instructions, ULong costs[COST_COUNT]);

/* Writes " est_issue=1 est_chains=2" and so on, in cycles. Needs room for 40 bytes each. */
void estimate_format(const ULong costs[COST_COUNT], HChar *text);

/* Whether all that the estimate needs is being simulated. */
Bool estimate_is_whole(void);
