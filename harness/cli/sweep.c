/* The commands sweep and merge, which take the same request. */
#include "harness/app/sweep/file.h"
#include "harness/cli/reports.h"
#include "harness/cli/requests.h"
#include "harness/process/events/counters.h"
#include "parsers/model/spelling.h"

#define MAX_RERUNS 1000

/* The end of both commands' own_options. */
#define DRIVER_OPTIONS                                                                                                 \
    {"budget", 0, "DURATION", "Stop by then; the next sweep goes on from there"},                                      \
        {"build-timeout", 0, "DURATION", "The limit for one build (default 4h)"},                                      \
        {"executor", 0, "NAME", "Where jobs run: local (default) or slurm"},                                           \
        {"sbatch", 0, "OPTION", "Give this to sbatch, such as --sbatch=--partition=perf; repeatable"},                 \
        {"reruns", 0, "N", "Paired runs behind each step in time (default 1; 3 after shards or on Slurm)"},            \
        {"retry-failed", 0, NULL, "Measure again what is stored as failed"},                                           \
        {"journal", 0, "FOLDER", "Keep finished jobs here until they are in the notes"}, {0},

/* Not --env, whose values may be secrets. */
static const char *const kept_options[] = {"bench", "measure", "engine", "sim", "I1", "D1", "LL", "warmup", "timeout"};

static json_t *encode_options(const struct options *options)
{
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(kept_options); i++) {
        char **values = options_list(options, kept_options[i]);
        if (values)
            json_object_set_new(object, kept_options[i], json_array());
        for (; values && *values; values++)
            json_array_append_new(json_object_get(object, kept_options[i]), json_from_text(*values));
    }
    return object;
}

/* Has @options measure as the file's sweep did, where they do not say otherwise. */
static void lend_options(const struct sweep_heading *heading, struct options *options)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kept_options); i++) {
        json_t *list = json_object_get(heading->options, kept_options[i]);
        if (options_flag(options, kept_options[i]) || !json_is_string(json_array_get(list, 0)))
            continue;
        char **values = g_new0(char *, json_array_size(list) + 1);
        for (size_t j = 0; json_is_string(json_array_get(list, j)); j++)
            values[j] = g_strdup(json_string_value(json_array_get(list, j)));
        g_hash_table_insert(options->given, (char *)kept_options[i], values);
    }
}

static bool read_shard(const char *text, struct sweep_request *request, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    guint64 shard, shards;
    if (g_strv_length(parts) != 2 || !g_ascii_string_to_unsigned(parts[1], 10, 1, PLAN_MAX_SHARDS, &shards, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, shards, &shard, NULL))
        return fail(error, ERROR_INPUT, "--shard takes I/N with I from 1 to N and N up to %d, such as 2/3, not '%s'",
                    PLAN_MAX_SHARDS, text);
    request->shard = shard;
    request->shards = shards;
    return true;
}

static bool read_executor(const struct options *options, struct sweep_request *request, GError **error)
{
    static const struct scheduler *const executors[] = {&local_executor, &slurm_executor};
    const char *const names[] = {local_executor.name, slurm_executor.name, NULL};
    const char *name = options_text(options, "executor");
    int index = name ? word_choose("executor", name, names, error) : 0;
    if (index < 0)
        return false;
    request->executor = executors[index];
    request->submit_options = options_list(options, "sbatch");
    return !request->submit_options || executors[index] == &slurm_executor ||
           fail(error, ERROR_INPUT, "--sbatch needs --executor slurm");
}

static char *render_shard(const struct format *format, const struct report_options *view G_GNUC_UNUSED,
                          const void *subject)
{
    const struct sweep_report *report = subject;
    return g_str_equal(format_name(format), "json") ? json_to_text(report->json, false) : g_strdup(report->text);
}

static void show(const struct sweep_report *report, const void *data, GError **error)
{
    const struct options *options = data;
    if (report->history) {
        history_write(options,
                      (struct history_view){.history = report->history, .hide_suspicions = true, .extra = report->json},
                      error);
    } else if (options_flag(options, "dry-run")) {
        const char *format = options_text(options, "format");
        g_autofree char *json = format && !g_ascii_strcasecmp(format, "json") ? json_to_text(report->json, true) : NULL;
        output_write(NULL, json ? json : report->text, error);
    } else {
        output_rendered(options->output, render_shard, report, error);
    }
}

static void sweep_request_clear(struct sweep_request *request)
{
    g_clear_error(&request->build_timeout_refusal);
    g_clear_error(&request->events_refusal);
    g_clear_error(&request->shard_refusal);
    json_decref(request->options);
}
DEFINE_AUTO(sweep_request)

static bool read_request(const struct options *options, struct sweep_request *request, GError **error)
{
    *request = (struct sweep_request){
        .range = options_text(options, "revs"),
        .every = 1,
        .events = options_list(options, "events"),
        .events_per_pass = COUNTERS_LIMIT,
        .retry_failed = options_flag(options, "retry-failed"),
        .dry_run = options_flag(options, "dry-run"),
        .journal = options_text(options, "journal"),
        .wants_json = output_has_format(options->output, "json"),
        .options = encode_options(options),
        .show = show,
        .data = options,
    };
    options_duration(options, "build-timeout", &request->build_timeout, &request->build_timeout_refusal);
    options_number(options, "events-per-pass", 1, COUNTERS_LIMIT, &request->events_per_pass, &request->events_refusal);
    const char *shard = options_text(options, "shard");
    if (shard && read_shard(shard, request, &request->shard_refusal))
        output_check_formats(options->output, WORDS("table", "json"), &request->shard_refusal);
    return history_check_output(options, error) && read_executor(options, request, error) &&
           options_duration(options, "budget", &request->budget, error) &&
           options_number(options, "reruns", 1, MAX_RERUNS, &request->reruns, error) &&
           options_number(options, "every", 1, G_MAXINT, &request->every, error);
}

static int run(struct options *options, GError **error)
{
    g_auto(context) context = context_of(options);
    const char *task = options_text(options, "task"), *journal = options_text(options, "journal");
    if (task && !journal)
        return fail(error, ERROR_INPUT, "--task needs --journal");
    if (task)
        return app_sweep_task(&context, journal, task, error) ? EXIT_PASS : EXIT_NOT_MEASURED;
    g_auto(sweep_request) request = {0};
    return read_request(options, &request, error) ? exit_status_of(app_sweep(&context, &request, error))
                                                  : EXIT_BAD_INPUT;
}

const struct command sweep_command = {
    .name = "sweep",
    .summary = "Nightly: measure many commits, and say which changed what",
    .help = "Examples:\n"
            "  benchgrind sweep --revs v1.0..main --every 10 -o night.html\n"
            "  benchgrind sweep --budget 6h --events 'L2_RQSTS:*' --executor slurm\n"
            "  benchgrind sweep --shard 2/3 -o shard-2.json\n",
    .option_sets = OPTIONS_SUITE | OPTIONS_MEASURE | OPTIONS_VERDICT | OPTIONS_OUTPUT,
    .own_options =
        (const struct option[]){
            {"revs", 0, "A..B", "These commits, with A (default: the last " G_STRINGIFY(PLAN_DEFAULT_COMMITS) ")"},
            {"every", 0, "N", "Only every Nth commit; steps are still narrowed to one"},
            {"events", 0, "NAMES", "Names or globs with commas, or none (default: generic hardware events)"},
            {"events-per-pass", 0, "N", "At most this many at once (default: as many as fit)"},
            {"shard", 0, "I/N", "Only this share of the jobs, for 'merge' to join"},
            {"dry-run", 0, NULL, "Print the plan and stop"},
            {"task", 0, "I", "For executors: run this job of the journal's round"},
            DRIVER_OPTIONS},
    .run = run,
};

static int merge(struct options *options, GError **error)
{
    if (!options->operand_count)
        return fail(error, ERROR_INPUT, "name the files that 'sweep --shard I/N -o FILE.json' wrote");
    struct sweep_heading first;
    g_autoptr(json_t) root = sweep_file_read(options->operands[0], &first, error);
    if (!root)
        return EXIT_BAD_INPUT;
    lend_options(&first, options);
    g_auto(context) context = context_of(options);
    g_auto(sweep_request) request = {0};
    if (!read_request(options, &request, error))
        return EXIT_BAD_INPUT;
    return exit_status_of(app_merge(&context, &request, options->operands, &first, error));
}

const struct command merge_command = {
    .name = "merge",
    .operands = "FILE...",
    .summary = "Join a sweep's shards, narrow its steps and report them",
    .help = "Example:\n"
            "  benchgrind merge shard-*.json -o night.html\n",
    .option_sets = OPTIONS_SUITE | OPTIONS_MEASURE | OPTIONS_VERDICT | OPTIONS_OUTPUT,
    .own_options = (const struct option[]){DRIVER_OPTIONS},
    .run = merge,
};
