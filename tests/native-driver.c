/* Calls the launcher, the sampler and the probes with every setting that they have, and prints JSON. */
#include "harness/native/machine.h"
#include "harness/native/probe.h"
#include "harness/native/sampler.h"
#include "harness/native/samples.h"
#include "harness/process/interrupt.h"

#include <jansson.h>

static struct launch launch = {.cpu = -1, .count_events = true, .fixed_limits = true};
static struct mounts mounts;
static char *events, *function, *set_up;
static int runs = 1;
static gboolean steady, sample;

static const GOptionEntry options[] = {
    {.long_name = "checkout", .arg = G_OPTION_ARG_FILENAME, .arg_data = &mounts.checkout},
    {.long_name = "private", .arg = G_OPTION_ARG_FILENAME, .arg_data = &mounts.private},
    {.long_name = "directory", .arg = G_OPTION_ARG_FILENAME, .arg_data = &launch.directory},
    {.long_name = "input", .arg = G_OPTION_ARG_FILENAME, .arg_data = &launch.input},
    {.long_name = "output", .arg = G_OPTION_ARG_FILENAME, .arg_data = &launch.output},
    {.long_name = "timeout", .arg = G_OPTION_ARG_DOUBLE, .arg_data = &launch.timeout},
    {.long_name = "linger", .arg = G_OPTION_ARG_DOUBLE, .arg_data = &launch.linger},
    {.long_name = "cpu", .arg = G_OPTION_ARG_INT, .arg_data = &launch.cpu},
    {.long_name = "steady", .arg = G_OPTION_ARG_NONE, .arg_data = &steady},
    {.long_name = "events", .arg = G_OPTION_ARG_FILENAME, .arg_data = &events},
    {.long_name = "set-up", .arg = G_OPTION_ARG_FILENAME, .arg_data = &set_up},
    {.long_name = "runs", .arg = G_OPTION_ARG_INT, .arg_data = &runs},
    {.long_name = "sample", .arg = G_OPTION_ARG_NONE, .arg_data = &sample},
    {.long_name = "probe", .arg = G_OPTION_ARG_FILENAME, .arg_data = &function},
    {0},
};

static json_t *fields_json(GTree *fields)
{
    json_t *object = json_object();
    fields_foreach (node, fields)
        json_object_set_new(object, field_key(node), json_string(field_value(node)));
    return object;
}

static json_t *samples_json(const struct result *result)
{
    json_t *object = json_object();
    array_foreach (const struct series *series, result->samples) {
        json_t *values = json_array();
        for (guint run = 0; run < series->values->len; run++)
            json_array_append_new(values, json_real(g_array_index(series->values, double, run)));
        json_object_set_new(object, series->name, values);
    }
    return object;
}

static json_t *sampling_json(const struct sampling *sampling)
{
    json_t *functions = json_object();
    array_foreach (const struct profile_function *entry, sampling->profile->functions) {
        json_object_set_new(functions, g_str_equal(entry->name, PROFILE_UNKNOWN) ? entry->object : entry->name,
                            json_pack("{ss sI sI sI}", "object", entry->object, "self", entry->self[SAMPLED_COUNT],
                                      "inclusive", entry->self[SAMPLED_INCLUSIVE_COUNT], "ns",
                                      entry->self[SAMPLED_NS]));
    }
    return json_pack("{ss? sb sI sI sI sI so}", "event", sampling->event, "user_only", sampling->user_only, "samples",
                     sampling->profile->totals[SAMPLED_COUNT], "ns", sampling->profile->totals[SAMPLED_NS], "lost",
                     sampling->lost, "cut", sampling->cut, "functions", functions);
}

static json_t *probe_json(const struct probe_totals *totals)
{
    return json_pack("{sI sI sI sf sI sI sb}", "calls", totals->calls, "timed", totals->timed, "lost", totals->lost,
                     "sum_ns", totals->sum_ns, "min_ns", totals->min_ns, "max_ns", totals->max_ns, "count_only",
                     totals->count_only);
}

static bool run_set_up(struct launcher *launcher, GError **error)
{
    char *arguments[] = {"sh", "-c", set_up, NULL};
    struct launch script = {"/bin/sh", arguments, launch.environment, .keep_children = true, .cpu = -1};
    g_auto(outcome) outcome = {0};
    return !set_up || launcher_run(launcher, &script, &outcome, error);
}

static json_t *measure(GError **error)
{
    static const char *const endings[] = {"exit", "signal", "timeout", "outlived"};
    g_autoptr(launcher) launcher = launcher_new(mounts.checkout ? &mounts : NULL, error);
    g_autoptr(probe) probe = launcher && function ? probe_new(function, NULL, launcher, &launch, error) : NULL;
    if (!launcher || (function && !probe))
        return NULL;

    g_autoptr(sampling) sampling = sampling_new();
    g_autoptr(result) result = result_new("test");
    g_auto(outcome) outcome = {0};
    for (int run = 0; run < runs; run++) {
        outcome_clear(&outcome);
        if (!run_set_up(launcher, error) || !(probe    ? probe_run(probe, launcher, &launch, &outcome, error)
                                              : sample ? sampling_run(sampling, launcher, &launch, &outcome, error)
                                                       : launcher_run(launcher, &launch, &outcome, error)))
            return NULL;
        if (outcome.ending == ENDED_EXIT)
            samples_add_last(launcher, result, &(struct batch){0});
    }
    if (outcome.ending == ENDED_SIGNAL || outcome.code)
        outcome.backtrace = launcher_trace_crash(launcher, &launch);

    g_autoptr(GTree) machine = machine_describe();
    return json_pack("{ss si ss? sb so so so so? so}", "ending", endings[outcome.ending], "code", outcome.code,
                     "backtrace", outcome.backtrace, "randomised", outcome.randomised, "samples", samples_json(result),
                     "absent", fields_json(result->absent), "sampling", sampling_json(sampling), "probe",
                     probe ? probe_json(probe_totals(probe)) : NULL, "machine", fields_json(machine));
}

/* Without a command, tells whether namespaces are refused. */
int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new("PROGRAM [ARGUMENT...]");
    g_option_context_add_main_entries(context, options, NULL);
    g_option_context_set_strict_posix(context, true);
    if (!g_option_context_parse(context, &argc, &argv, NULL))
        return 2;
    if (argc == 1)
        return launcher_namespaces_refused() && puts(launcher_namespaces_refused());

    interrupt_catch();
    g_auto(GStrv) names = events ? g_strsplit(events, ",", 0) : NULL;
    launch.program = argv[1];
    launch.arguments = argv + 1;
    launch.environment = environ;
    launch.errors = launch.output;
    launch.events = names;
    launch.steady = steady;

    json_t *report = measure(&error);
    if (!report) {
        fprintf(stderr, "%s\n", error->message);
        return 3;
    }
    json_dumpf(report, stdout, JSON_INDENT(1));
    json_decref(report);
    return 0;
}
