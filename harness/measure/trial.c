#include "harness/measure/trial.h"

#include "harness/measure/count_run.h"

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
    };
    trial->result->variant = side->variant ? g_strdup(side->variant->name) : NULL;
    set_all_pending(trial);
    return trial;
}

void trial_free(struct trial *trial)
{
    stage_free(trial->stage);
    g_ptr_array_unref(trial->runs);
    g_ptr_array_unref(trial->regions);
    g_ptr_array_unref(trial->wanted_regions);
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
    result_reset(trial->result);
    for (guint i = 0; i < trial->regions->len; i++)
        result_reset(trial->regions->pdata[i]);
    set_all_pending(trial);
}

bool trial_alive(const struct trial *trial)
{
    return trial && trial->result->status == STATUS_OK;
}

bool trial_open(struct trial *trial, GError **error)
{
    trial->stage = stage_new(trial->benchmark, &trial->side->conditions, error);
    return trial->stage && stage_set_up(trial->stage, error);
}

void trial_close(struct trial *trial)
{
    g_autoptr(GError) problem = NULL;
    if (trial->stage && !stage_clean_up(trial->stage, &problem) && trial_alive(trial))
        trial_fail(trial, problem);
    g_clear_pointer(&trial->stage, stage_free);
}

bool trial_run(struct trial *trial, char **events, GError **error)
{
    const struct settings *settings = trial->side->settings;
    struct launch launch;
    if (!stage_prepare(trial->stage, &launch, error))
        return false;
    launch.cpu = settings->cpu;
    launch.count_events = settings->samples;
    launch.events = events;
    return stage_run(trial->stage, &launch, error);
}

void trial_fail(struct trial *trial, const GError *problem)
{
    if (g_error_matches(problem, BENCHGRIND_ERROR, ERROR_INTERRUPTED))
        return;
    if (trial->stage)
        stage_report_failure(trial->stage, problem->message, trial->result);
    else
        result_fail(trial->result, STATUS_FAILED, problem->message);
}

void trial_set_pending(struct trial *trial, const char *kind, bool pending)
{
    fields_set(trial->result->absent, kind, pending ? "not finished" : NULL);
}
