#include "harness/measure/worlds.h"

#include "harness/measure/parallel.h"
#include "harness/simulate/simulation.h"

#define IDLE_SHARE 0.25 /* of an earlier simulation's time; far less than load explains */

static void enter_world(struct trial *trial, enum world world, char *cause)
{
    g_free(trial->world_cause);
    trial->world = world;
    trial->world_cause = cause;
    trial_restart(trial);
}

bool trial_follow_world(struct trial *trial, const struct trial *other)
{
    if (!trial_alive(trial) || !trial_alive(other) || other->uncountable || trial->world >= other->world)
        return false;
    enter_world(trial, other->world, g_strdup(other->world_cause));
    return true;
}

static bool has_to_wait(const struct trial *trial)
{
    return trial_alive(trial) && !trial->alone &&
           (trial->native_run_due || (trial->world == WORLD_REAL && !trial->uncountable));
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

/* Tells whether the program fails anyway, and shows where it hangs. */
static bool run_natively(struct trial *trial)
{
    trial->native_run_due = false;
    bool ran = trial_run(trial, NULL);
    trial->native_seconds = trial->last_run->seconds;
    return ran;
}

static void give_up(struct trial *trial, const struct request *request, const GError *problem)
{
    const struct last_run *last = trial->last_run;
    bool may_be_valgrind = last->command_failed && !last->crashed && last->ending != ENDED_OUTLIVED;
    bool may_share_files = !request->engine->certifies && trial->side->settings->jobs > 1;
    if (g_error_matches(problem, BENCHGRIND_ERROR, ERROR_NOT_COUNTED)) {
        give_up_counts(trial, problem->message, NULL);
    } else if (!may_be_valgrind || !g_error_matches(problem, BENCHGRIND_ERROR, ERROR_MEASUREMENT)) {
        trial_fail(trial, problem);
    } else {
        trial->native_run_due = true;
        trial->simulated_stderr = g_strdup(last->stderr_tail);
        trial->simulated_failure = g_strconcat(problem->message, " under Valgrind, but not in a native run",
                                               may_share_files ? "; if benchmarks share files, use -j 1" : "", NULL);
    }
}

/* Whether there is anything left to try. A failure after a success in the same world is the program's own. */
static bool find_another_way(struct trial *trial, const struct request *request, const GError *problem)
{
    const struct last_run *last = trial->last_run;
    if (g_error_matches(problem, BENCHGRIND_ERROR, ERROR_LEAVES_SEAL)) {
        enter_world(trial, WORLD_REAL, g_strdup_printf("not pinned (it reaches %s)", problem->message));
        return true;
    }
    if (!g_error_matches(problem, BENCHGRIND_ERROR, ERROR_MEASUREMENT) || !last->command_failed ||
        last->ending == ENDED_OUTLIVED || trial->runs->len)
        return false;
    if (last->ending == ENDED_TIMEOUT && request->hurried) {
        trial->native_run_due = true;
        trial->outlasted_seconds = last->seconds;
        return true;
    }
    if (!request->engine->certifies || trial->world == WORLD_REAL || trial->benchmark->server)
        return false;

    const struct benchmark *benchmark = trial->benchmark;
    if (trial->world == WORLD_PINNED && last->ending != ENDED_TIMEOUT &&
        !(benchmark->real_clock && benchmark->real_entropy)) {
        enter_world(trial, WORLD_SEALED, g_strdup("not pinned (it fails on the pinned clock or entropy)"));
    } else {
        enter_world(trial, WORLD_REAL, g_strdup("not pinned (it fails in a sealed run)"));
        trial->native_run_due = !trial->native_seconds;
    }
    return true;
}

/* A simulation would take a hundred times as long to find a hang, but counts alone should cost nothing more. */
static bool watches_for_hangs(const struct trial *trial)
{
    const struct settings *settings = trial->side->settings;
    return !trial->native_seconds && !trial->runs->len &&
           (settings->samples || settings->timeout || trial->benchmark->timeout || trial->benchmark->setup);
}

static bool check_after_success(struct trial *trial, const struct request *request, GError **error)
{
    bool is_idle = !trial->result->reused && trial->last_run->seconds < IDLE_SHARE * trial->outlasted_seconds;
    trial->outlasted_seconds = 0;
    trial->native_run_due = request->hurried && !trial->result->reused &&
                            trial->last_run->seconds > native_timeout(trial->benchmark, &trial->side->conditions);
    return !is_idle || fail(error, ERROR_MEASUREMENT, FIRST_RUN_ONLY);
}

bool trial_simulate(struct trial *trial, struct request request, simulating *simulate, void *data)
{
    for (;;) {
        g_autoptr(GError) problem = NULL;
        if (has_to_wait(trial) || (trial->native_run_due && !run_natively(trial)))
            return false;
        if (trial->simulated_failure) {
            give_up_counts(trial, trial->simulated_failure, trial->simulated_stderr);
            return false;
        }
        request.world = trial->world;
        request.hurried = watches_for_hangs(trial);
        request.native_seconds = trial->native_seconds;
        if (simulate(trial, &request, data, &problem) && check_after_success(trial, &request, &problem))
            return !has_to_wait(trial) && (!trial->native_run_due || run_natively(trial));
        if (find_another_way(trial, &request, problem))
            continue;
        give_up(trial, &request, problem);
        if (!trial->simulated_failure)
            return false;
    }
}

void trials_each(GPtrArray *items, struct trial *(*trial_of)(void *item), unsigned jobs,
                 void (*work)(void *item, int cpu, void *data), void *data)
{
    for (int alone = 0; alone <= 1; alone++) {
        g_autoptr(GPtrArray) ready = g_ptr_array_new();
        for (guint i = 0; i < items->len; i++) {
            struct trial *trial = trial_of(items->pdata[i]);
            trial->alone = false;
            if (has_to_wait(trial) == alone)
                g_ptr_array_add(ready, items->pdata[i]);
            trial->alone = alone;
        }
        parallel_each(ready, alone ? 1 : jobs, work, data);
    }
}
