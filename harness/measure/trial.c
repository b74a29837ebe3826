#include "harness/measure/trial.h"

#include "harness/measure/crew.h"

static void set_all_pending(struct trial *trial)
{
    trial_set_pending(trial, ALL_COUNTS, trial->side->phases & PHASE_COUNT);
    trial_set_pending(trial, ALL_SAMPLES, trial->side->phases & PHASE_TIME);
}

struct trial *trial_new(struct side *side, const struct benchmark *benchmark)
{
    struct trial *trial = g_new(struct trial, 1);
    *trial = (struct trial){
        .side = side,
        .benchmark = benchmark,
        .result = benchmark_result(benchmark),
        .runs = g_ptr_array_new_with_free_func((GDestroyNotify)count_run_free),
        .regions = g_ptr_array_new(),
        .wanted_regions = g_ptr_array_new(),
        .stretch = 1,
        .shared_counts = g_ptr_array_new_with_free_func((GDestroyNotify)shared_count_free),
        .waiting_times = g_array_new(FALSE, FALSE, sizeof(struct case_time)),
    };
    trial->result->variant = side->variant ? g_strdup(side->variant->name) : NULL;
    set_all_pending(trial);
    return trial;
}

void trial_free(struct trial *trial)
{
    trial->side->executor->close(trial);
    g_ptr_array_unref(trial->runs);
    g_ptr_array_unref(trial->regions);
    g_ptr_array_unref(trial->wanted_regions);
    crew_leave(trial);
    g_ptr_array_unref(trial->shared_counts);
    g_array_unref(trial->waiting_times);
    g_free(trial->world_cause);
    g_free(trial->simulated_failure);
    g_free(trial->simulated_stderr);
    g_free(trial->program);
    g_free(trial);
}

void trial_restart(struct trial *trial)
{
    g_ptr_array_set_size(trial->runs, 0);
    trial->uncountable = trial->timed = false;
    trial->draws = trial->draws_wanted = 0;
    result_reset(trial->result);
    if (trial->stage)
        g_clear_pointer(&trial->stage->manifest, manifest_unref);
    for (guint i = 0; i < trial->regions->len; i++)
        result_reset(trial->regions->pdata[i]);
    set_all_pending(trial);
}

bool trial_is_counted(const struct trial *trial)
{
    return trial->runs->len || trial->result->reused;
}

bool trial_alive(const struct trial *trial)
{
    return trial && trial->result->status == STATUS_OK;
}

bool trial_open(struct trial *trial)
{
    g_autoptr(GError) problem = NULL;
    if (!trial->side->executor->open(trial, &problem))
        trial_fail(trial, problem);
    return !problem;
}

void trial_close(struct trial *trial)
{
    g_autoptr(GError) problem = NULL;
    if (trial->last_run && !trial->side->executor->clean_up(trial, &problem) && trial_alive(trial))
        trial_fail(trial, problem);
    trial->side->executor->close(trial);
    trial->last_run = NULL;
}

bool trial_run(struct trial *trial, char **events)
{
    g_autoptr(GError) problem = NULL;
    if (!trial->side->executor->run(trial, events, &problem))
        trial_fail(trial, problem);
    return !problem;
}

void trial_fail(struct trial *trial, const GError *problem)
{
    if (g_error_matches(problem, BENCHGRIND_ERROR, ERROR_INTERRUPTED))
        return;
    if (g_error_matches(problem, BENCHGRIND_ERROR, ERROR_SKIPPED))
        result_fail(trial->result, STATUS_SKIPPED, problem->message);
    else if (trial->last_run)
        trial->side->executor->report_failure(trial, problem->message);
    else
        result_fail(trial->result, STATUS_FAILED, problem->message);
}

void trial_set_unmeasured(struct trial *trial)
{
    trial_set_pending(trial, ALL_COUNTS, false);
    trial_set_pending(trial, ALL_SAMPLES, false);
}

void trial_set_pending(struct trial *trial, const char *kind, bool pending)
{
    fields_set(trial->result->absent, kind, pending ? "not finished" : NULL);
}
