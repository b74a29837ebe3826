#include "harness/measure/counting.h"

#include "harness/measure/count_run.h"
#include "harness/measure/programs.h"
#include "harness/measure/region_rows.h"

#include <math.h>
#include <stdlib.h>

#define RUNS_FOR_SPREAD 5
#define RUNS_FOR_VERDICT 10 /* of counts that vary and seem to have moved */
#define RUNS_TO_SETTLE 3

#define BUDGET_RUNS 20
#define BUDGET_SECONDS 60
#define OVERTIME_RUNS 300
#define OVERTIME_SECONDS 300
#define ROUND_GROWTH 16 /* a round adds one run for each so many, since it also has to set the stage */

#define CLOCK_RATE 4
#define CLOCK_STEERED_SHARE 0.1 /* with less work behind the clock, it cannot hide much */
#define CLOCK_BOUND_CHANGE 0.05
#define CLOCK_POLLS_CHANGE 0.01
#define REAL_CLOCK_BOUND_CHANGE 0.1 /* well above what JIT compilers and collectors move by themselves */

static struct count_run *last_run(const struct trial *trial)
{
    return trial->runs->pdata[trial->runs->len - 1];
}

static bool add_run(struct trial *trial, const struct request *request, GError **error)
{
    struct count_run *run = count_run_new(trial->stage, request, error);
    if (!run)
        return false;
    g_ptr_array_add(trial->runs, run);
    trial_note_written(trial, &run->certificate);
    return true;
}

/* A first run may leave caches behind, as Python does. Only what later runs count is the same for everyone. */
static bool settle(struct trial *trial, const struct request *request, GError **error)
{
    for (int run = 1; run < RUNS_TO_SETTLE; run++) {
        if (!add_run(trial, request, error))
            return false;
        bool settled =
            last_run(trial)->certificate.causes->len || count_runs_agree(trial->runs->pdata[0], last_run(trial));
        g_ptr_array_remove_index(trial->runs, 0);
        if (settled)
            return true;
    }
    result_add_cause(trial->result, "files that earlier runs wrote");
    return true;
}

/* A loop that runs for a fixed time keeps its counts however slow its body gets. A faster clock shows it up. */
static bool check_clock(struct trial *trial, struct request request, GError **error)
{
    const struct count_run *usual = last_run(trial);
    if (trial->benchmark->real_clock || usual->certificate.clock_steered <= CLOCK_STEERED_SHARE * usual->instructions)
        return true;
    request.simulated = SIMULATE_NONE;
    request.clock_rate = CLOCK_RATE;
    g_autoptr(count_run) faster = count_run_new(trial->stage, &request, error);
    if (faster)
        trial->result->clock_bound =
            llabs(faster->instructions - usual->instructions) > CLOCK_BOUND_CHANGE * usual->instructions;
    return faster;
}

/*
 * Under the real clock, such a loop turns more often when less is simulated, and reads the clock more often too.
 * Random work changes only the instructions, and a thread that keeps time only the reads.
 */
static bool check_real_clock(struct trial *trial, struct request request, GError **error)
{
    const struct count_run *usual = last_run(trial);
    if (!usual->certificate.clock_polls)
        return true;
    request.simulated = request.simulated & SIMULATE_CACHE ? SIMULATE_NONE : SIMULATE_ALL;
    g_autoptr(count_run) other = count_run_new(trial->stage, &request, error);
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
    return trial->side->settings->saved && trial->runs->len == 1 && last_run(trial)->certificate.drew_lots;
}

static bool count_first(struct trial *trial, const struct request *request, GError **error)
{
    return add_run(trial, request, error) &&
           (!last_run(trial)->certificate.wrote_files || settle(trial, request, error)) &&
           programs_inspect(trial, &last_run(trial)->certificate, error) && check_clock(trial, *request, error) &&
           check_real_clock(trial, *request, error);
}

static void summarise(struct trial *trial)
{
    count_runs_summarise(trial->runs, trial->result);
    GPtrArray *regions = last_run(trial)->regions;
    for (guint i = 0; i < regions->len && !trial->benchmark->function; i++)
        count_runs_summarise(trial->runs, trial_region_row(trial, ((struct result *)regions->pdata[i])->region));
}

bool counts_confirmed(const struct trial *trial)
{
    static const unsigned runs[] = {
        [STABILITY_EXACT] = 1, [STABILITY_UNCHECKED] = RUNS_FOR_SPREAD, [STABILITY_VARIES] = RUNS_FOR_VERDICT};
    return trial->runs->len >= runs[trial->result->stability];
}

bool counts_budget_spent(const struct trial *trial, bool overtime)
{
    double seconds = 0;
    for (guint i = 0; i < trial->runs->len; i++)
        seconds += ((struct count_run *)trial->runs->pdata[i])->seconds;
    if (overtime)
        return trial->runs->len >= OVERTIME_RUNS || (trial->runs->len >= BUDGET_RUNS && seconds >= OVERTIME_SECONDS);
    return trial->runs->len >= BUDGET_RUNS || seconds >= BUDGET_SECONDS;
}

static bool count(struct trial *trial, int cpu, GError **error)
{
    struct request request = side_request(trial->side);
    request.cpu = cpu;
    bool confirming = trial->runs->len;
    unsigned wanted = trial->runs->len + 1 + trial->runs->len / ROUND_GROWTH;
    if (!confirming && !count_first(trial, &request, error))
        return false;
    for (;;) {
        summarise(trial);
        bool spread_known = trial->result->stability != STABILITY_VARIES || trial->runs->len >= RUNS_FOR_SPREAD;
        if (confirming ? counts_confirmed(trial) && trial->runs->len >= wanted
                       : spread_known && !needs_second_run(trial))
            return true;
        if (!add_run(trial, &request, error))
            return false;
    }
}

/* The samples can still be had, if they are wanted. */
static void give_up_counts(struct trial *trial, const char *reason, const char *stderr_tail)
{
    struct result *result = trial->result;
    trial->uncountable = true;
    result_fail(result, STATUS_FAILED, reason);
    result->stderr_tail = g_strdup(stderr_tail);
    if (!trial->side->settings->samples)
        return;
    result->status = STATUS_OK;
    g_clear_pointer(&result->error, g_free);
    fields_set(result->absent, ALL_COUNTS, reason);
    trial_set_pending(trial, ALL_SAMPLES, true);
}

/* A native run tells whether the program fails anyway, and shows where it hangs. */
static void handle_failure(struct trial *trial, const GError *problem)
{
    struct stage *stage = trial->stage;
    g_autofree char *stderr_tail = g_strdup(stage->stderr_tail);
    g_autoptr(GError) native_problem = NULL;
    bool may_be_valgrind = stage->command_failed && !stage->crashed && stage->ending != ENDED_OUTLIVED;
    bool exited = stage->ending == ENDED_EXIT;

    if (g_error_matches(problem, BENCHGRIND_ERROR, ERROR_NOT_COUNTED)) {
        give_up_counts(trial, problem->message, NULL);
    } else if (!may_be_valgrind) {
        trial_fail(trial, problem);
    } else if (!trial_run(trial, NULL, &native_problem)) {
        trial_fail(trial, native_problem);
    } else {
        g_autofree char *reason = g_strconcat(problem->message, " under Valgrind, but not in a native run", NULL);
        give_up_counts(trial, reason, stderr_tail);
        trial->exited_badly = exited;
    }
}

void trial_count(struct trial *trial, int cpu)
{
    const struct settings *settings = trial->side->settings;
    g_autoptr(GError) problem = NULL;
    if (!trial->result->engine)
        trial->result->engine = g_strdup(settings->simulator->engine->name);
    trial_set_pending(trial, ALL_COUNTS, true);

    /* A simulation would take a hundred times as long to find a hang, but counts alone should cost nothing more. */
    bool try_natively = !trial->runs->len && (settings->samples || settings->timeout || trial->benchmark->timeout);
    if (try_natively && !trial_run(trial, NULL, &problem))
        trial_fail(trial, problem);
    else if (!count(trial, cpu, &problem))
        handle_failure(trial, problem);
    else
        trial_set_pending(trial, ALL_COUNTS, false);
}

bool trial_needs_counts(const struct trial *trial)
{
    return trial_alive(trial) && trial->side->settings->simulator && !trial->runs->len && !trial->uncountable;
}
