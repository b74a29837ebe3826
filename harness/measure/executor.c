/* The executor that starts real processes. */
#include "harness/measure/executor.h"

#include "harness/measure/build.h"
#include "harness/measure/case_counts.h"
#include "harness/measure/case_samples.h"
#include "harness/measure/catalogue.h"
#include "harness/measure/programs.h"
#include "harness/native/markers.h"
#include "harness/native/samples.h"
#include "harness/simulate/draws.h"
#include "harness/simulate/inputs.h"
#include "parsers/regions/regions.h"

static bool open_stage(struct trial *trial, GError **error)
{
    trial->stage = stage_new(trial->benchmark, &trial->side->conditions, error);
    trial->last_run = trial->stage ? &trial->stage->last_run : NULL;
    const struct catalogue *catalogue = trial->benchmark->catalogue;
    return trial->stage && draws_prepare(trial->stage, error) && stage_set_up(trial->stage, error) &&
           (!catalogue || (catalogue_furnish(catalogue, trial->stage, error) && case_stage_natively(trial, error)));
}

static bool clean_up(struct trial *trial, GError **error)
{
    return stage_clean_up(trial->stage, error);
}

static void close_stage(struct trial *trial)
{
    g_clear_pointer(&trial->stage, stage_free);
}

static struct count_run *simulate(struct trial *trial, const struct request *request, GError **error)
{
    if (trial->benchmark->bench_case)
        return case_simulate(trial, request, error);
    return count_run_new(trial->stage, request, error);
}

/* Watching slows a run down. So unless the counts have shown regions, only a warm-up is spent on finding out. */
static bool may_make_markers(const struct trial *trial)
{
    const struct settings *settings = trial->side->settings;
    if (trial->stage->markers != MARKERS_UNKNOWN)
        return trial->stage->markers == MARKERS_MADE;
    if (!settings->samples || trial->benchmark->server || trial->benchmark->function)
        return false;
    bool counts_tell = trial_is_counted(trial) && settings->simulator->engine->certifies;
    return trial->regions->len || (!counts_tell && settings->warm_ups);
}

static bool run(struct trial *trial, char **events, GError **error)
{
    if (trial->benchmark->bench_case)
        return case_run(trial, events, error);
    const struct settings *settings = trial->side->settings;
    struct launch launch;
    if (!stage_prepare(trial->stage, &launch, error))
        return false;
    launch.cpu = settings->cpu;
    launch.count_events = settings->samples;
    launch.events = events;
    const struct benchmark *benchmark = trial->benchmark;
    bool is_plain = !benchmark->prepare && !benchmark->server && benchmark->good_exits[0];
    if (events || !may_make_markers(trial)) {
        launch.series = is_plain ? trial->series : 0;
        return stage_run(trial->stage, &launch, error);
    }

    bool marked;
    bool succeeded = markers_run(trial->stage, &launch, &marked, error);
    if (trial->stage->markers == MARKERS_MADE)
        return succeeded;
    trial->stage->markers = marked ? MARKERS_MADE : MARKERS_NONE;
    const struct last_run *last = &trial->stage->last_run;
    if (marked || !last->command_failed || last->ending != ENDED_EXIT || last->crashed)
        return succeeded;
    /* Watching may be what it failed of: sudo, for one, cannot work under it. But then it does so every time. */
    if (!stage_prepare(trial->stage, &launch, NULL) || markers_run(trial->stage, &launch, &marked, NULL))
        return false;
    g_clear_error(error);
    return run(trial, events, error);
}

static bool add_samples(struct trial *trial, struct result *whole, GPtrArray *regions, const struct batch *origin,
                        GError **error)
{
    if (trial->benchmark->bench_case) {
        case_add_samples(trial, whole, origin);
        return true;
    }
    if (trial->benchmark->server) {
        samples_add_served(trial->stage->launcher, trial->stage->served, whole, origin);
        return true;
    }
    samples_add_last(trial->stage->launcher, whole, origin);
    return !regions || regions_read_native(trial->stage->regions, regions, origin, error);
}

static char *output_digest(const struct trial *trial)
{
    return trial->benchmark->bench_case ? NULL : stage_output_digest(trial->stage);
}

static char *key(const struct trial *trial)
{
    char *plain = inputs_key(trial->stage, trial->side->fingerprint);
    return trial->benchmark->bench_case ? case_key(trial, plain) : plain;
}

static bool holds(struct trial *trial, const struct manifest *manifest)
{
    struct stage *stage = trial->stage;
    stage->is_prepared = stage_reset(stage, NULL) && stage_prepare(stage, &(struct launch){0}, NULL);
    bool held = stage->is_prepared && inputs_hold(stage, manifest);
    /* It is as if a sealed run had been made. */
    stage->writes_withheld |= held;
    return held;
}

static void report_failure(struct trial *trial, const char *message)
{
    stage_report_failure(trial->stage, message, trial->result);
}

const struct executor process_executor = {build_run,        open_stage, clean_up,    close_stage,
                                          simulate,         run,        add_samples, output_digest,
                                          programs_inspect, key,        holds,       report_failure};
