#include "compare/verdict/couples.h"
#include "compare/verdict/pair_rule.h"
#include "harness/app/sweep/work.h"
#include "harness/cli/comparing.h"
#include "harness/cli/sweep_driver.h"
#include "harness/measure/measure.h"
#include "harness/process/events/counters.h"
#include "parsers/model/thresholds.h"

/*
 * The verdict that counts is reached later, over all commits, and must spread the false-alarm rate over them.
 * Each further factor of two costs about one more pair, and only where there is a step.
 */
#define SURER_FACTOR 1e6

/* A benchmark whose medians are within their thresholds after this many pairs is not timed any further. */
#define SCREENING_PAIRS 20

/* Without a limit, one commit whose build hangs would stall the sweep of every night. */
#define DEFAULT_BUILD_SECONDS (4 * 3600)

struct sweep *sweep_from_options(struct options *options, const struct project *project, const char *suite_text,
                                 GError **error)
{
    g_autoptr(sweep) sweep = project ? sweep_new(suite_path(options), suite_text, error) : NULL;
    if (!sweep || !options_settings(options, error))
        return NULL;
    options->settings.saved = true;
    options->settings.build_timeout = DEFAULT_BUILD_SECONDS;
    if (!options_duration(options, "build-timeout", &options->settings.build_timeout, error))
        return NULL;
    sweep->repository = project->repository;
    sweep->folder = project->folder;
    sweep->suite_file = project->suite_file;
    sweep->settings = &options->settings;
    sweep->globs = options_list(options, "bench");
    sweep->retry_failed = options_flag(options, "retry-failed");
    return g_steal_pointer(&sweep);
}

bool sweep_plan_passes(const struct options *options, struct sweep *sweep, GError **error)
{
    unsigned most = COUNTERS_LIMIT;
    char **lists = options_list(options, "events");
    if (!options->settings.samples)
        return !lists || fail(error, ERROR_INPUT, "--events are counted in timed runs, so not with --measure counts");
    if (!options_number(options, "events-per-pass", 1, COUNTERS_LIMIT, &most, error))
        return false;

    g_autofree char *all = lists ? g_strjoinv(",", lists) : NULL;
    g_auto(GStrv) words = g_strsplit_set(all ? all : "", ", \t", -1);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (char **word = words; *word; word++)
        if (**word && g_ascii_strcasecmp(*word, "none"))
            g_ptr_array_add(names, *word);
    g_ptr_array_add(names, NULL);
    sweep->passes = passes_plan(lists ? (char **)names->pdata : NULL, most, options->settings.cpu, error);
    if (!sweep->passes)
        g_prefix_error(error, "--events: ");
    return sweep->passes;
}

static unsigned no_fewest_pairs(const struct result *row G_GNUC_UNUSED, const void *rules G_GNUC_UNUSED)
{
    return 0;
}

static bool seems_moved(const struct series *old, const struct series *new, double threshold)
{
    g_autoptr(GArray) pairs = couples_of_pairs(old, new);
    g_autofree double *fractions = pair_changes(pairs);
    return median_reaches(fractions, pairs->len, threshold, 1) || median_reaches(fractions, pairs->len, threshold, -1);
}

/* While both commits are built, more pairs settle a suspicion far more cheaply than a rerun would. */
static bool is_screened(const struct result *old, const struct result *new, unsigned rows, bool overtime,
                        const void *rules)
{
    if (overtime || pairs_settled(old, new, rules, rows))
        return true;
    g_autoptr(GTree) thresholds = fields_copy(new->thresholds);
    thresholds_override(thresholds, ((const struct rules *)rules)->thresholds);
    array_foreach (const struct series *after, new->samples) {
        const struct series *before = result_series(old, after->name);
        struct threshold threshold = thresholds_get(thresholds, after->name);
        if (before && threshold.gates &&
            (after->values->len < SCREENING_PAIRS || seems_moved(before, after, threshold.fraction)))
            return false;
    }
    return true;
}

static bool time_pairs(const struct job *job, struct side *old, struct side *new, void *data, GError **error)
{
    const struct options *options = data;
    if (job->rerun)
        return measure_for_verdict(options, old, new, error);
    /* The old side is not counted, so there are no counts to judge. */
    struct stopping_rule screening = {
        .pairs_needed = no_fewest_pairs, .pairs_settled = is_screened, .data = &options->rules};
    return measure(&(struct plan){old, new, ALL_PHASES, &screening}, error);
}

static bool read_place(const char *text, unsigned *task, unsigned tasks, struct seat *seat, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, "/,", -1);
    unsigned *numbers[] = {task, &seat->index, &seat->count};
    guint count = g_strv_length(words);
    for (guint i = 0; i < MIN(count, G_N_ELEMENTS(numbers)); i++)
        *numbers[i] = g_ascii_strtoull(words[i], NULL, 10);
    return (*task < tasks && seat->index < seat->count) ||
           fail(error, ERROR_INPUT, "the journal's round has no task '%s'", text);
}

bool sweep_run_task(struct options *options, GError **error)
{
    const char *folder = options_text(options, "journal");
    struct worker worker = {.seat = {0, 1}, .time_pairs = time_pairs, .data = options};
    unsigned task = 0;
    if (!folder)
        return fail(error, ERROR_INPUT, "--task needs --journal");
    g_autofree char *suite_text = NULL;
    g_autoptr(GPtrArray) jobs = journal_get_round(folder, &suite_text, error);
    if (!jobs || !read_place(options_text(options, "task"), &task, jobs->len, &worker.seat, error))
        return false;
    g_autoptr(project) project = project_open(options, error);
    g_autoptr(sweep) sweep = sweep_from_options(options, project, suite_text, error);
    if (!(worker.sweep = sweep))
        return false;
    options->rules.false_alarm_rate /= SURER_FACTOR;

    /* A cluster need not confine a task to the CPUs that it gave it. */
    const char *given = g_getenv("SLURM_CPUS_ON_NODE");
    if (given && !options_flag(options, "jobs"))
        options->settings.jobs = CLAMP(g_ascii_strtoull(given, NULL, 10), 1, options->settings.jobs);
    g_autoptr(GPtrArray) list =
        sweep_plan_passes(options, sweep, error) ? work_on(&worker, jobs->pdata[task], error) : NULL;
    return list && journal_add(folder, jobs->pdata[task], list, error);
}
