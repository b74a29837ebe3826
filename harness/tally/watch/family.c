#include "harness/tally/watch/family.h"

#include "harness/tally/run/run.h"

_Static_assert((int)METER_ELAPSED <= (int)LEDGER_SIZE, "a ledger must have room for a reading");

static UInt holds;
static Bool is_reporting;
static struct reading reported;

static struct ledger *claim_ledger(void)
{
    for (struct ledger *ledger = run->ledgers; ledger < run->ledgers + MAX_LEDGERS; ledger++)
        if (!__atomic_exchange_n(&ledger->is_taken, True, __ATOMIC_ACQUIRE))
            return ledger;
    return NULL;
}

Bool family_hold(void)
{
    if (run && !holds) {
        struct ledger *ledger = claim_ledger();
        if (!ledger)
            return False;
        process->ledger = ledger - run->ledgers + 1;
    }
    holds++;
    return True;
}

void family_release(void)
{
    if (--holds || !run)
        return;
    struct ledger *ledger = &run->ledgers[process->ledger - 1];
    process->ledger = 0;
    __atomic_store_n(&ledger->is_taken, False, __ATOMIC_RELEASE);
}

void family_read(struct reading *reading)
{
    meter_read_process(reading);
    for (UInt i = 0; run && process->ledger && i < METER_ELAPSED; i++)
        reading->values[i] += run->ledgers[process->ledger - 1].values[i];
}

/* The nearest above @task that holds its family, or NULL. */
static const struct task *holding_ancestor(const struct task *task)
{
    while (task->parent) {
        task = &run->tasks[task->parent];
        if (task->ledger)
            return task;
    }
    return NULL;
}

void family_report(void)
{
    const struct task *holder = run ? holding_ancestor(process) : NULL;
    if (!holder) {
        is_reporting = False;
        return;
    }
    struct reading now;
    meter_read_process(&now);
    for (; is_reporting && holder; holder = holding_ancestor(holder)) {
        UInt ledger = holder->ledger;
        for (UInt i = 0; ledger && i < METER_ELAPSED; i++)
            __atomic_fetch_add(&run->ledgers[ledger - 1].values[i], now.values[i] - reported.values[i],
                               __ATOMIC_RELAXED);
    }
    reported = now;
    is_reporting = True;
}

void family_disown(void)
{
    holds = 0;
}

void family_reset(void)
{
    is_reporting = False;
}
