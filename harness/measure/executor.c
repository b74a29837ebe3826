/* The executor that starts real processes. */
#include "harness/measure/executor.h"

#include "harness/measure/build.h"
#include "harness/measure/programs.h"
#include "harness/native/samples.h"
#include "harness/simulate/inputs.h"
#include "parsers/regions/regions.h"

static bool open_stage(struct trial *trial, GError **error)
{
    trial->stage = stage_new(trial->benchmark, &trial->side->conditions, error);
    trial->last_run = trial->stage ? &trial->stage->last_run : NULL;
    return trial->stage && stage_set_up(trial->stage, error);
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
    return count_run_new(trial->stage, request, error);
}

static bool run(struct trial *trial, char **events, GError **error)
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

static bool add_samples(struct trial *trial, struct result *whole, GPtrArray *regions, const struct batch *origin,
                        GError **error)
{
    if (trial->benchmark->server) {
        samples_add_served(trial->stage->launcher, trial->stage->served, whole, origin);
        return true;
    }
    samples_add_last(trial->stage->launcher, whole, origin);
    return !regions || regions_read_native(trial->stage->regions, regions, origin, error);
}

static char *output_digest(const struct trial *trial)
{
    return stage_output_digest(trial->stage);
}

static char *key(const struct trial *trial)
{
    return inputs_key(trial->stage, trial->side->fingerprint);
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
