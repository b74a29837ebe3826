#include "harness/measure/case_samples.h"

#include "harness/frameworks/invocation.h"
#include "harness/measure/catalogue.h"
#include "harness/measure/crew.h"
#include "harness/measure/timing.h"

#include <math.h>

/* A run also times the next few cases, if it may, and they keep their samples until their own turn. */
#define MOST_COMPANIONS 7
#define MOST_WAITING 12

static struct invocation *prepare(struct trial *leader, const GPtrArray *companions, GError **error)
{
    const struct framework *framework = leader->benchmark->catalogue->framework;
    g_autoptr(invocation) invocation =
        invocation_new(leader->stage, PURPOSE_TIME, leader->benchmark->bench_case->program);
    invocation_attempt(invocation, leader->benchmark->bench_case, framework->timed_seconds, 0);
    array_foreach (const struct trial *trial, companions)
        invocation_attempt(invocation, trial->benchmark->bench_case, framework->timed_seconds, 0);
    if (!framework->prepare(invocation, error))
        return NULL;
    invocation_stage(invocation);
    return g_steal_pointer(&invocation);
}

bool case_stage_natively(struct trial *trial, GError **error)
{
    g_autoptr(invocation) invocation = prepare(trial, NULL, error);
    return invocation && (trial->stage->program || stage_find_own_program(trial->stage, error));
}

static struct case_time time_of(const struct attempt *attempt)
{
    return (struct case_time){attempt->wall_ns, attempt->cpu_ns, attempt->iterations};
}

static bool take_time(struct trial *trial, const struct attempt *attempt, GError **error)
{
    trial->last_time = time_of(attempt);
    if (attempt->status == STATUS_SKIPPED)
        return fail(error, ERROR_SKIPPED, "%s", attempt->message);
    if (attempt->message)
        stage_blame_command(trial->stage);
    return !attempt->message || fail(error, ERROR_MEASUREMENT, "%s", attempt->message);
}

bool case_observe(struct trial *trial, bool (*run)(void *data, GError **error), void *data, GError **error)
{
    g_autoptr(invocation) invocation = prepare(trial, NULL, error);
    if (!invocation || !run(data, error))
        return false;
    trial->stage->last_run.exit_status = 0;
    invocation_conclude(invocation, trial->benchmark->catalogue->framework);
    return take_time(trial, (const struct attempt *)invocation->attempts->data, error);
}

/* The two sides choose alike, so that their waiting samples are pairs too. */
static GPtrArray *choose_companions(const struct trial *leader)
{
    GPtrArray *companions = g_ptr_array_new();
    const GPtrArray *trials = leader->side->trials;
    guint place;
    if (leader->times_alone || !g_ptr_array_find((GPtrArray *)trials, leader, &place))
        return companions;
    for (guint seen = 0; ++place < trials->len && seen < MOST_COMPANIONS;) {
        struct trial *trial = trials->pdata[place];
        if (!trials_may_share(leader, trial, false) || !trial_needs_samples(trial) || trial->times_alone ||
            trial_needs_samples(trial->partner) != trial_needs_samples(leader->partner))
            continue;
        seen++;
        if (trial->waiting_times->len < MOST_WAITING)
            g_ptr_array_add(companions, trial);
    }
    return companions;
}

static void time_alone_henceforth(struct trial *trial)
{
    struct trial *both[] = {trial, trial->partner};
    for (size_t i = 0; i < G_N_ELEMENTS(both) && both[i]; i++) {
        both[i]->times_alone = true;
        g_array_set_size(both[i]->waiting_times, 0);
    }
}

static bool run_with(struct trial *leader, const GPtrArray *companions, GError **error)
{
    struct launch launch;
    g_autoptr(invocation) invocation = prepare(leader, companions, error);
    if (!invocation || !stage_prepare(leader->stage, &launch, error))
        return false;
    launch.cpu = leader->side->settings->cpu;
    if (!stage_run(leader->stage, &launch, error))
        return false;
    invocation_conclude(invocation, leader->benchmark->catalogue->framework);

    const struct attempt *attempts = (const struct attempt *)invocation->attempts->data;
    for (guint i = 1; companions && i <= companions->len; i++) {
        struct trial *trial = companions->pdata[i - 1];
        if (attempts[i].message)
            time_alone_henceforth(trial);
        else
            g_array_append_vals(trial->waiting_times, (struct case_time[]){time_of(&attempts[i])}, 1);
    }
    return take_time(leader, attempts, error);
}

static void set_divisor(const struct trial *trial, unsigned per)
{
    result_rescale(trial->result, per);
    if (trial->partner)
        result_rescale(trial->partner->result, per);
}

void case_begin_timing(struct trial *trial)
{
    trial->is_being_timed = true;
    if (!trial->partner)
        return;
    trial->partner->is_being_timed = true;
    if (trial_alive(trial))
        set_divisor(trial, (trial_is_counted(trial) ? trial : trial->partner)->result->per);
}

bool case_run(struct trial *trial, char **events, GError **error)
{
    trial->last_events = events;
    if (events)
        return true;
    if (trial->waiting_times->len) {
        trial->last_time = g_array_index(trial->waiting_times, struct case_time, 0);
        g_array_remove_index(trial->waiting_times, 0);
        return true;
    }
    g_autoptr(GPtrArray) companions = trial->is_being_timed ? choose_companions(trial) : NULL;
    if (array_length(companions) && run_with(trial, companions, NULL))
        return true;
    if (array_length(companions))
        time_alone_henceforth(trial);
    return run_with(trial, NULL, error);
}

void case_add_samples(const struct trial *trial, struct result *row, const struct batch *origin)
{
    for (char **event = trial->last_events; event && *event; event++)
        fields_set(row->absent, *event, "counters cannot be held to the code that a framework times");
    const struct case_time *time = &trial->last_time;
    /* Without counts, the first run gives the divisor, since a clock's resolution is held against the totals. */
    if (row->per == 1 && !row->counts->len && !row->samples->len &&
        !(trial->partner && (trial->partner->result->counts->len || trial->partner->result->samples->len)))
        set_divisor(trial, MIN(time->iterations, G_MAXINT));
    if (!trial->last_events && !isnan(time->wall_ns))
        result_add_sample(row, "wall_ns", time->wall_ns * row->per, origin);
    if (!trial->last_events && !isnan(time->cpu_ns))
        result_add_sample(row, "cpu_ns", time->cpu_ns * row->per, origin);
}
