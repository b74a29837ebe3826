#include "compare/explain/view.h"
#include "harness/cli/command.h"
#include "harness/cli/console.h"
#include "harness/cli/explaining.h"
#include "harness/cli/sides.h"
#include "harness/measure/build.h"
#include "parsers/import/import.h"
#include "parsers/model/spelling.h"
#include "parsers/profile/parts.h"

#include <string.h>
#include <unistd.h>

struct target {
    const char *path; /* NULL for stdout */
    const struct view *view;
};

static bool add_file_target(GArray *targets, const char *argument, GError **error)
{
    size_t length = strcspn(argument, ":");
    g_autofree char *format = g_strndup(argument, length);
    const struct view *named = argument[length] ? view_by_name(format, NULL) : NULL;
    struct target target = {named ? argument + length + 1 : argument,
                            named ? named : view_by_extension(argument, error)};
    g_array_append_val(targets, target);
    return target.view && output_check_path(target.path, error);
}

static GArray *read_targets(const struct options *options, GError **error)
{
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(struct target));
    for (char **file = options_list(options, "output"); file && *file; file++)
        if (!add_file_target(targets, *file, error))
            return NULL;
    const char *format = options_text(options, "format");
    struct target standard = {NULL, view_by_name(format ? format : "table", error)};
    g_array_append_val(targets, standard);
    return standard.view ? g_steal_pointer(&targets) : NULL;
}

static bool read_view_options(const struct options *options, struct view_options *view, GError **error)
{
    const char *sort = options_text(options, "sort");
    int ranking = sort ? word_choose("--sort", sort, ranking_names, error) : RANK_SELF;
    unsigned top = 0;
    if (ranking < 0 || !options_number(options, "top", 0, G_MAXINT, &top, error))
        return false;
    *view = (struct view_options){.ranking = ranking,
                                  .top = options_flag(options, "top") ? (int)top : -1,
                                  .function = options_text(options, "function")};
    return true;
}

/* A pipe has been used up by now. */
static bool is_result_file(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || import_is_profile(path))
        return false;
    g_autoptr(results) results = import_file(path, NULL);
    return results || g_str_has_suffix(path, ".json");
}

static struct profile *read_side(const struct options *options, const char *path, char **portion, GError **error)
{
    g_autoptr(GError) problem = NULL;
    struct profile *profile = profile_read_process(
        path, options_flag(options, "function") ? PROFILE_LINES : PROFILE_FUNCTIONS, portion, &problem);
    if (!profile && is_result_file(path))
        fail(error, ERROR_INPUT,
             "%s: result files hold no functions; give two Cachegrind or Callgrind profiles, or --commands, --dirs or "
             "--revs",
             path);
    else if (!profile)
        g_propagate_error(error, g_steal_pointer(&problem));
    return profile;
}

/* As when --toggle-collect named a function that never ran; it would read as a fall of 100%. */
static bool check_not_empty(const struct profile *profile, const char *path, GError **error)
{
    for (guint event = 0; event < profile->events->len; event++)
        if (profile->totals[event])
            return true;
    return fail(error, ERROR_MEASUREMENT, "%s: this profile counted nothing", path);
}

static GPtrArray *explain_files(const struct options *options, const struct sides *sides, GError **error)
{
    static const char *const live_options[] = {"keep", "probe", "measure", "engine", "sim", "bench", "runs"};
    for (size_t i = 0; i < G_N_ELEMENTS(live_options); i++) {
        if (options_flag(options, live_options[i])) {
            fail(error, ERROR_INPUT, "--%s is for benchmarks that are run, not for two profiles", live_options[i]);
            return NULL;
        }
    }
    g_autofree char *old_portion = NULL, *new_portion = NULL;
    g_autoptr(profile) old = read_side(options, sides->old_file, &old_portion, error);
    g_autoptr(profile) new = old ? read_side(options, sides->new_file, &new_portion, error) : NULL;
    if (!new || !check_not_empty(old, sides->old_file, error) || !check_not_empty(new, sides->new_file, error))
        return NULL;
    if (g_strcmp0(old_portion, new_portion)) {
        fail(error, ERROR_MEASUREMENT, "%s holds %s of its process, but %s holds %s", sides->old_file,
             old_portion ? old_portion : "all", sides->new_file, new_portion ? new_portion : "all");
        return NULL;
    }

    struct evidence evidence[] = {{sides->old_file, old->command, old, old}, {sides->new_file, new->command, new, new}};
    g_autoptr(GPtrArray) explanations = g_ptr_array_new_with_free_func((GDestroyNotify)explanation_free);
    g_ptr_array_add(explanations, explanation_new(*new->command ? new->command : sides->new_file, evidence));
    if (new_portion)
        explanation_note(explanations->pdata[0], "this is only %s of each process", new_portion);
    if (!explanation_add_counts(explanations->pdata[0], evidence, options_text(options, "metric"), error))
        return NULL;
    return g_steal_pointer(&explanations);
}

static bool check_metric(const char *typed, enum simulated simulated, GError **error)
{
    const struct metric *metric = metric_choose(typed, error);
    if (!metric)
        return false;
    if (!counted_by_function(metric))
        return fail(error, ERROR_INPUT, "--metric takes one of Cachegrind's counts or est_cycles, not '%s'", typed);
    enum simulated needed = g_str_equal(metric->name, "Ir")           ? SIMULATE_NONE
                            : g_str_equal(metric->name, "est_cycles") ? SIMULATE_ALL
                            : metric->name[0] == 'B'                  ? SIMULATE_BRANCH
                                                                      : SIMULATE_CACHE;
    return (simulated & needed) == needed || fail(error, ERROR_INPUT, "--sim leaves out %s", metric->name);
}

/* Refuses now what would otherwise fail after all the runs. */
static bool check_plan(const struct options *options, const GArray *targets, enum ranking ranking, GError **error)
{
    const struct settings *settings = &options->settings;
    for (guint i = 0; !settings->simulator && i < targets->len; i++)
        if (g_array_index(targets, struct target, i).view->needs_counts)
            return fail(error, ERROR_INPUT, "stacks are drawn from counts; use --measure both");
    const char *metric = options_text(options, "metric"), *keep = options_text(options, "keep");
    if (!settings->simulator && (keep || metric))
        return fail(error, ERROR_INPUT, "--keep and --metric need counts; use --measure both");
    if (ranking == RANK_TIME && !settings->samples)
        return fail(error, ERROR_INPUT, "--sort time needs --measure time or --measure both");
    if (metric && !check_metric(metric, settings->simulator->simulated, error))
        return false;
    if (keep && (g_mkdir_with_parents(keep, 0777) != 0 || access(keep, W_OK | X_OK) != 0))
        return fail_errno(error, ERROR_INPUT, "--keep: cannot write to %s", keep);
    return true;
}

static struct inquiry inquiry_of(const struct options *options)
{
    const char *metric = options_text(options, "metric"), *keep = options_text(options, "keep");
    return (struct inquiry){
        .metric = metric,
        .counts = options->settings.simulator,
        .samples = options->settings.samples,
        .probe = options_text(options, "probe"),
        .plan = {.detail = keep || options_flag(options, "function") ? PROFILE_LINES : PROFILE_FUNCTIONS,
                 .graph = options_flag(options, "no-graph") ? GRAPH_NEVER : GRAPH_ALWAYS,
                 .graph_of_instructions = !metric || metric_find_typed(metric) == metric_find("Ir"),
                 .keep = keep},
    };
}

static bool build(struct side *side, GError **error)
{
    if (!side_build(side, error))
        return false;
    if (!side->broken)
        return true;
    const struct result *row = ((struct trial *)side->trials->pdata[0])->result;
    return fail(error, ERROR_MEASUREMENT, "%s: %s\n%s", side->results->label, row->error,
                row->stderr_tail ? row->stderr_tail : "");
}

static GPtrArray *explain_live(const struct options *options, const struct sides *sides, GError **error)
{
    g_autoptr(GHashTable) old_trials = trials_by_name(sides->old);
    g_autoptr(GArray) inquiries = g_array_new(false, false, sizeof(struct inquiry));
    array_foreach (struct trial *trial, sides->new->trials) {
        struct inquiry inquiry = inquiry_of(options);
        inquiry.benchmark = trial->benchmark;
        if (g_hash_table_contains(old_trials, inquiry.benchmark->name))
            g_array_append_val(inquiries, inquiry);
        else
            console_say("'%s' is new, so there is nothing to explain", inquiry.benchmark->name);
    }
    if (inquiries->len == 0) {
        fail(error, ERROR_MEASUREMENT, "no benchmark is on both sides");
        return NULL;
    }
    if (!build(sides->new, error) || !build(sides->old, error))
        return NULL;

    const char *labels[] = {sides->old->results->label, sides->new->results->label};
    GPtrArray *explanations = inquiries_answer(sides->old, sides->new, inquiries, labels, error);
    for (guint i = 0; explanations && sides->caveat && i < explanations->len; i++)
        explanation_note(explanations->pdata[i], "%s", sides->caveat);
    return explanations;
}

/* Sorts each explanation, and returns the exit status. A function that no benchmark has is an error. */
static int conclude(const struct options *options, GPtrArray *explanations, const struct view_options *view,
                    GError **error)
{
    bool failed = false, found = !view->function, probed = !options_flag(options, "probe");
    bool shows_failures =
        !options_flag(options, "format") || view_by_name(options_text(options, "format"), NULL)->write != view_folded;
    array_foreach (struct explanation *explanation, explanations) {
        explanation_sort(explanation, view->ranking);
        failed |= explanation->error != NULL;
        probed |= explanation->probed != NULL;
        if (explanation->error && !shows_failures)
            console_say("%s: %s", explanation->title, explanation->error);
        if (explanation->error)
            continue;
        if (options_flag(options, "sort") && !ranking_possible(explanation, view->ranking))
            explanation_note(explanation, "cannot sort by %s, which was not measured", ranking_names[view->ranking]);
        g_autoptr(GPtrArray) matches = view->function ? explanation_find(explanation, view->function) : NULL;
        found |= matches && matches->len;
        if (matches && !matches->len)
            explanation_note(explanation, "no function '%s' ran", view->function);
    }
    if (!failed && !(found && probed))
        fail(error, ERROR_INPUT, "found no function '%s' on either side; is it misspelled, inlined or stripped?",
             found ? options_text(options, "probe") : view->function);
    return failed ? EXIT_NOT_MEASURED : EXIT_PASS;
}

static int explain(struct options *options, GError **error)
{
    struct view_options view;
    g_autoptr(GArray) targets = read_view_options(options, &view, error) ? read_targets(options, error) : NULL;
    g_autoptr(sides) sides = targets ? sides_open(options, error) : NULL;
    if (!sides || (sides->new && !check_plan(options, targets, view.ranking, error)))
        return EXIT_BAD_INPUT;
    g_autoptr(GPtrArray) explanations =
        sides->new ? explain_live(options, sides, error) : explain_files(options, sides, error);
    if (!explanations)
        return EXIT_NOT_MEASURED;
    if (sides->new) {
        view.roots[OLD] = (struct source_root){sides->old->checkout->shown, sides->old->checkout->root};
        view.roots[NEW] = (struct source_root){sides->new->checkout->shown, sides->new->checkout->root};
    }

    int status = conclude(options, explanations, &view, error);
    for (guint i = 0; i < targets->len; i++) {
        const struct target *target = &g_array_index(targets, struct target, i);
        g_autoptr(GString) text = g_string_new(NULL);
        target->view->write(text, explanations, &view);
        output_write(target->path, text->str, *error ? NULL : error);
    }
    return status;
}

const struct command explain_command = {
    .name = "explain",
    .operands = "SIDES",
    .summary = "Show which functions moved, and their exact call counts",
    .help = SIDES_HELP "Here the two files are Cachegrind or Callgrind profiles.\n\n"
                       "Examples:\n"
                       "  benchgrind explain --revs main -b 'compress-*'\n"
                       "  benchgrind explain --dirs ../old . -b lookup --function find --metric D1mr\n"
                       "  benchgrind explain --commands ./old ./new --measure both --probe EQ\n"
                       "  benchgrind explain callgrind.out.1234 callgrind.out.5678 -o flame.svg\n",
    .option_sets = OPTIONS_SIDES | OPTIONS_SUITE | OPTIONS_COMMANDS | OPTIONS_MEASURE,
    .measures = "counts",
    .own_options =
        (const struct option[]){
            {"function", 0, "NAME", "Show this function's callers and source lines"},
            {"metric", 0, "COUNT", "The count to explain, such as D1mr or est_cycles (default Ir)"},
            {"sort", 0, "KEY", "By the change in self (default), inclusive, calls or time"},
            {"top", 0, "N", "List N functions, or all for 0 (default: 20 in a table, all in JSON)"},
            {"probe", 0, "FUNCTION", "Count and time its native calls with uprobes"},
            {"no-graph", 0, NULL, "Skip the slow Callgrind run that gives inclusive costs and callers"},
            {"keep", 0, "DIR", "Save the raw profiles, for KCachegrind"},
            {"format", 0, "FORMAT", "For stdout: table (default), json, svg or folded"},
            {"output", 'o', "[FORMAT:]FILE", "Also write this .txt, .json, .svg or .folded file; repeatable"},
            {NULL, 0, NULL, NULL},
        },
    .run = explain,
};
