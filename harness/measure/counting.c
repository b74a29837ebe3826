#include "harness/measure/counting.h"

#include "harness/measure/region_rows.h"
#include "harness/measure/reusing.h"
#include "harness/measure/worlds.h"
#include "harness/simulate/simulation.h"

#include <math.h>
#include <stdlib.h>

#define RUNS_FOR_SPREAD 5
#define RUNS_FOR_VERDICT 10 /* of counts that vary and seem to have moved */

#define FIRST_RUN_EXCESS 0.1 /* as a share of the later runs, and */
#define FIRST_RUN_SPREADS 10 /* in their spreads */

#define BUDGET_RUNS 20
#define BUDGET_SECONDS 60
#define OVERTIME_RUNS 300
#define OVERTIME_SECONDS 300
#define ROUND_GROWTH 16 /* a round adds one run for each so many, since it also has to set the stage */

#define CLOCK_RATE 4
#define CLOCK_BOUND_SPREADS 3
#define CLOCK_STEERED_SHARE 0.1 /* with less work behind the clock, it cannot hide much */
#define CLOCK_BOUND_CHANGE 0.05
#define CLOCK_POLLS_CHANGE 0.01
#define REAL_CLOCK_BOUND_CHANGE 0.1 /* well above what JIT compilers and collectors move by themselves */

static struct count_run *latest(const struct trial *trial)
{
    return trial->runs->pdata[trial->runs->len - 1];
}

static bool add_run(struct trial *trial, const struct request *request, GError **error)
{
    /* Counts that vary are repeated anyway, so their runs show luck as well. Ranks could not see past a collector's. */
    struct request drawn = *request;
    drawn.draw = request->engine->certifies ? trial->runs->len : 0;
    struct count_run *run = trial->side->executor->simulate(trial, &drawn, error);
    if (!run)
        return false;
    g_ptr_array_add(trial->runs, run);
    return true;
}

struct range {
    double least, most;
};

/* Of the region, or for NULL of the benchmark's function or the whole. A region that was not reached has none. */
static double instructions_in(const struct count_run *run, const char *region)
{
    const struct result *row = region_find(run->rows, region);
    const struct count *count = row ? result_count(row, "Ir") : NULL;
    return count ? (double)count->value : 0;
}

static struct range instructions_from(const struct trial *trial, guint first_run, const char *region)
{
    struct range range = {INFINITY, 0};
    for (guint i = first_run; i < trial->runs->len; i++) {
        double instructions = instructions_in(trial->runs->pdata[i], region);
        range = (struct range){fmin(range.least, instructions), fmax(range.most, instructions)};
    }
    return range;
}

/* Sealed runs all start alike. Others may find their work done, as make does, and their median would hide it. */
static bool check_first_run(const struct trial *trial, GError **error)
{
    const struct count_run *first = trial->runs->len < RUNS_FOR_SPREAD ? NULL : trial->runs->pdata[0];
    if (!first || !first->certificate.wrote_files)
        return true;
    struct range later = instructions_from(trial, 1, NULL);
    double allowed = fmax(FIRST_RUN_EXCESS * later.most, FIRST_RUN_SPREADS * (later.most - later.least));
    return instructions_in(first, NULL) - later.most <= allowed || fail(error, ERROR_NOT_COUNTED, FIRST_RUN_ONLY);
}

static bool may_follow_clock(const struct count_run *run)
{
    array_foreach (const struct result *row, run->rows)
        if (run->certificate.clock_steered > CLOCK_STEERED_SHARE * instructions_in(run, row->region))
            return true;
    return false;
}

/*
 * A loop that runs for a fixed time keeps its counts however slow its body gets. On a faster clock it does less work,
 * whereas a runtime's housekeeping does more, so only a fall tells.
 */
static bool check_clock(struct trial *trial, struct request request, GError **error)
{
    const struct count_run *usual = latest(trial);
    bool is_real = trial->benchmark->real_clock || request.world != WORLD_PINNED;
    if (!may_follow_clock(usual))
        return true;
    if (!is_real)
        request.simulated = SIMULATE_NONE;
    request.clock_rate = CLOCK_RATE;
    request.records_inputs = trial->result->stability == STABILITY_EXACT;
    request.hurried = false;
    g_autoptr(count_run) faster = trial->side->executor->simulate(trial, &request, is_real ? NULL : error);
    if (!faster)
        return is_real;

    array_foreach (const struct result *row, usual->rows) {
        struct range range = instructions_from(trial, 0, row->region);
        double spread = fmin(CLOCK_BOUND_SPREADS * (range.most - range.least), range.least / 2);
        struct result *result = row->region ? trial_region_row(trial, row->region) : trial->result;
        result->clock_bound =
            range.least - instructions_in(faster, row->region) > fmax(CLOCK_BOUND_CHANGE * range.least, spread);
    }
    return true;
}

/*
 * Under the real clock, such a loop turns more often when less is simulated, and reads the clock more often too.
 * Random work changes only the instructions, and a thread that keeps time only the reads.
 */
static bool check_real_clock(struct trial *trial, struct request request, GError **error)
{
    const struct count_run *usual = latest(trial);
    if (!usual->certificate.clock_polls)
        return true;
    request.simulated = request.simulated & SIMULATE_CACHE ? SIMULATE_NONE : SIMULATE_ALL;
    g_autoptr(count_run) other = trial->side->executor->simulate(trial, &request, error);
    if (!other)
        return false;
    bool polls_moved = fabs(other->certificate.clock_polls / usual->certificate.clock_polls - 1) > CLOCK_POLLS_CHANGE;
    bool work_moved = llabs(other->instructions - usual->instructions) > REAL_CLOCK_BOUND_CHANGE * usual->instructions;
    bool only_the_clock_differed = usual->certificate.alone && !usual->certificate.drew_lots;
    trial->result->clock_bound = polls_moved && (work_moved || only_the_clock_differed);
    return true;
}

/* Saved counts cannot be repeated once they seem to have moved, so random ones get their spread now. */
static bool needs_second_run(const struct trial *trial)
{
    return trial->side->settings->saved && trial->runs->len == 1 && latest(trial)->certificate.drew_lots;
}

static void summarise(struct trial *trial)
{
    if (trial->world_cause)
        result_add_cause(trial->result, trial->world_cause);
    array_foreach (const struct result *row, latest(trial)->rows)
        count_runs_summarise(trial->runs, row->region ? trial_region_row(trial, row->region) : trial->result);
}

bool counts_confirmed(const struct trial *trial)
{
    static const unsigned runs[] = {
        [STABILITY_EXACT] = 1, [STABILITY_UNCHECKED] = RUNS_FOR_SPREAD, [STABILITY_VARIES] = RUNS_FOR_VERDICT};
    return trial->result->reused || trial->runs->len >= runs[trial->result->stability];
}

bool counts_budget_spent(const struct trial *trial, bool overtime)
{
    double seconds = 0;
    array_foreach (struct count_run *run, trial->runs)
        seconds += run->seconds;
    if (overtime)
        return trial->runs->len >= OVERTIME_RUNS || (trial->runs->len >= BUDGET_RUNS && seconds >= OVERTIME_SECONDS);
    return trial->runs->len >= BUDGET_RUNS || seconds >= BUDGET_SECONDS;
}

static bool count_first(struct trial *trial, struct request request, GError **error)
{
    if (trial_recall(trial, NULL))
        return trial->side->executor->inspect(trial, error);
    request.records_inputs = true;
    if (!add_run(trial, &request, error) || !trial->side->executor->inspect(trial, error))
        return false;
    request.hurried = request.records_inputs = false;
    for (summarise(trial); needs_second_run(trial) ||
                           (trial->result->stability == STABILITY_VARIES && trial->runs->len < RUNS_FOR_SPREAD);
         summarise(trial))
        if (!add_run(trial, &request, error))
            return false;
    /* A framework may calibrate by the clock, since its rows are for one iteration. */
    return trial->benchmark->framework ||
           (check_clock(trial, request, error) && check_real_clock(trial, request, error));
}

static bool count_again(struct trial *trial, const struct request *request, GError **error)
{
    for (unsigned wanted = trial->runs->len + 1 + trial->runs->len / ROUND_GROWTH;
         !counts_confirmed(trial) || trial->runs->len < wanted; summarise(trial))
        if (!add_run(trial, request, error))
            return false;
    return true;
}

static bool count(struct trial *trial, const struct request *request, void *data, GError **error)
{
    const bool *only_waited = data;
    if (*only_waited)
        return true;
    if (!trial->result->engine)
        trial->result->engine = g_strdup(request->engine->name);
    return (trial->runs->len ? count_again(trial, request, error) : count_first(trial, *request, error)) &&
           check_first_run(trial, error);
}

void trial_count(struct trial *trial, int cpu)
{
    struct request request = side_request(trial->side);
    request.cpu = cpu;
    bool only_waited = trial->native_run_due && trial->runs->len;
    trial_set_pending(trial, ALL_COUNTS, true);
    if (!trial_simulate(trial, request, count, &only_waited))
        return;
    trial_set_pending(trial, ALL_COUNTS, false);
    if (!trial->result->reused)
        trial_remember(trial, NULL);
}

bool trial_needs_counts(const struct trial *trial)
{
    return trial_alive(trial) && (trial->side->phases & PHASE_COUNT) && !trial_is_counted(trial) && !trial->uncountable;
}
