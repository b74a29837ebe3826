#include "harness/app/gate/archive.h"
#include "harness/app/gate/base.h"
#include "harness/app/gate/baseline.h"
#include "harness/app/gate/definitions.h"
#include "harness/app/gate/policy.h"
#include "harness/app/gate/reverts.h"
#include "harness/cli/command.h"
#include "harness/cli/comparing.h"
#include "harness/cli/culprits.h"
#include "harness/cli/project.h"
#include "harness/measure/measure.h"
#include "harness/process/interrupt.h"
#include "parsers/suite/command_line.h"

#include <string.h>

static const struct option own_options[] = {
    {"base", 0, "REV", "Use the merge base with this (default: the target or default branch)"},
    {"remote", 0, "NAME", "Where the default branch and the notes are (default origin)"},
    {"no-fetch", 0, NULL, "Use only the notes that this clone has"},
    {0},
};

/* They do not change the verdict, so the command that reproduces it goes without them. */
static const char *const incidental_options[] = {"base",   "remote",  "no-fetch", "format", "output",
                                                 "detail", "columns", "jobs",     "pin",    NULL};

struct gate {
    struct options *options;
    struct project *project;
    char *remote;
    char *head;
    bool edited; /* tracked files differ from the head */
    struct base base;
    struct suite *base_suite; /* the head's, if the base has none; goes to the old side if there is one */
    GHashTable *lent;         /* the names of its benchmarks that came from the head */
    struct suite *changed;    /* a copy of the base's, until it is swapped for the definitions that the head changed */
    char *base_build;
    struct archive archive;
    struct side *old, *new; /* there is no old one if stored counts stand in for it */
    GPtrArray *acceptances;
    GPtrArray *remarks;
};

typedef struct gate gate;

static void gate_clear(struct gate *gate)
{
    archive_clear(&gate->archive);
    side_free(gate->old);
    side_free(gate->new);
    suite_free(gate->base_suite);
    suite_free(gate->changed);
    g_hash_table_unref(gate->lent);
    base_clear(&gate->base);
    project_free(gate->project);
    g_free(gate->remote);
    g_free(gate->head);
    g_free(gate->base_build);
    g_ptr_array_unref(gate->acceptances);
    g_ptr_array_unref(gate->remarks);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gate, gate_clear)

#define remark(gate, ...) g_ptr_array_add((gate)->remarks, g_strdup_printf(__VA_ARGS__))

static bool find_base(struct gate *gate, GError **error)
{
    const struct repository *repository = gate->project->repository;
    enum changes changes;
    gate->remote = project_remote(gate->project);
    if (!(gate->head = repository_resolve(repository, "HEAD", error)) ||
        !repository_changes(repository, &changes, error))
        return false;
    gate->edited = changes == CHANGES_TRACKED;
    if (!base_find(repository, gate->head, gate->edited, options_text(gate->options, "base"), gate->remote, &gate->base,
                   error))
        return false;

    g_autoptr(GPtrArray) commits = repository_log(repository, gate->base.commit, gate->head, false, error);
    if (!commits)
        return false;
    log_forget_reverted(commits, gate->remarks);
    for (guint i = 0; i < commits->len; i++)
        acceptances_add(gate->acceptances, commits->pdata[i], gate->remarks);
    return true;
}

/* A base whose suite cannot be read is treated as having none, so that the repair can merge. */
static bool read_base_suite(struct gate *gate, GError **error)
{
    g_autoptr(GError) problem = NULL;
    gate->base_suite = project_committed_suite(gate->project, gate->base.commit, &problem);
    if (problem && problem->code != ERROR_INPUT) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    if (problem)
        remark(gate, "The base's suite cannot be read, so this change's applies: %s", problem->message);
    else if (!gate->base_suite)
        remark(gate, "The base has no suite, so this change's applies.");
    else
        gate->changed = project_committed_suite(gate->project, gate->base.commit, error);
    return !gate->base_suite || gate->changed;
}

/* Else a change that adopts the gate, or renames every benchmark, would leave nothing to compare. */
static bool lend_benchmarks(struct gate *gate, const struct suite *head, GError **error)
{
    if (gate->base_suite && definitions_overlap(head, gate->base_suite, options_list(gate->options, "bench")))
        return true;
    g_autoptr(suite) copy = project_suite(gate->project, NULL, NULL, error);
    if (!copy)
        return false;
    if (gate->base_suite) {
        remark(gate, "The base has none of these benchmarks, so this change's definitions ran on it.");
    } else {
        gate->base_suite = suite_new();
        gate->base_suite->build = g_strdup(copy->build);
        fields_set_all(gate->base_suite->drift, copy->drift);
        gate->changed = suite_new();
    }
    definitions_lend(gate->base_suite, copy, gate->lent);
    return true;
}

static bool open_head(struct gate *gate, GError **error)
{
    g_autoptr(suite) suite = project_suite(gate->project, NULL, NULL, error);
    if (!suite || !read_base_suite(gate, error) || !lend_benchmarks(gate, suite, error))
        return false;
    if (policy_impose(suite, gate->base_suite))
        remark(gate, "This change edits thresholds, 'gate:' or 'drift:'; the base's apply until it is merged.");
    gate->options->rules.drift_thresholds = suite->drift;

    gate->base_build = g_strdup(gate->base_suite->build);
    gate->archive = (struct archive){.repository = gate->project->repository,
                                     .remote = options_flag(gate->options, "no-fetch") ? NULL : gate->remote,
                                     .base = gate->base.commit,
                                     .folder = gate->project->folder,
                                     .build_command = gate->base_build};
    if (!(gate->new = project_checkout(gate->project, "HEAD", NULL, g_steal_pointer(&suite), error)))
        return false;
    gate->new->results->commit = g_strdup(gate->head);
    gate->new->results->dirty = gate->edited;
    definitions_swap(gate->new->suite, gate->changed);
    return side_select(gate->new, options_list(gate->options, "bench"), error);
}

/* NULL with a @reason if the base has to be measured, and without one after an interruption. */
static struct results *try_stored_base(struct gate *gate, char **reason, GError **error)
{
    const struct settings *settings = &gate->options->settings;
    archive_start(&gate->archive);
    if (!settings->samples && !measure(PLAN_ALONE(gate->new), error))
        return NULL;
    archive_wait(&gate->archive);
    if (settings->samples) {
        *reason = g_strdup("timing needs both sides");
        return NULL;
    }
    struct baseline_request request = {gate->base_suite, gate->archive.build, gate->new->results,
                                       options_list(gate->options, "bench"), &gate->options->rules};
    return baseline_from_stored(gate->archive.entries, &request, reason);
}

static struct results *unmeasured_rows(const struct suite *suite, char **globs)
{
    struct results *results = results_new();
    for (guint i = 0; i < suite->benchmarks->len; i++)
        if (name_selected(((struct benchmark *)suite->benchmarks->pdata[i])->name, globs))
            g_ptr_array_add(results->rows, benchmark_result(suite->benchmarks->pdata[i]));
    return results;
}

/* A base that cannot be checked out, say for a lost submodule, fails like one that does not build. */
static struct results *measure_base(struct gate *gate, GError **error)
{
    char **globs = options_list(gate->options, "bench");
    g_autoptr(results) failures = unmeasured_rows(gate->base_suite, globs);
    g_autoptr(GError) problem = NULL;
    gate->old =
        project_side(gate->project, "the base", gate->base.commit, g_steal_pointer(&gate->base_suite), &problem);
    if (gate->old)
        side_follow(gate->old, gate->new, globs);
    else
        for (guint i = 0; i < failures->rows->len; i++)
            result_fail(failures->rows->pdata[i], STATUS_FAILED, problem->message);
    if (!measure_for_verdict(gate->options, gate->old, gate->new, error))
        return NULL;
    return gate->old ? g_steal_pointer(&gate->old->results) : g_steal_pointer(&failures);
}

/* A variable's value may be a secret, so only its name is repeated. */
static char *reproduction(const struct gate *gate)
{
    GString *command = g_string_new(NULL);
    g_string_printf(command, PACKAGE " gate --base %.*s", SHORT_COMMIT, gate->base.commit);
    g_autoptr(GPtrArray) known = options_of_command(gate->options->command);
    array_foreach (const struct option *option, known) {
        if (!options_flag(gate->options, option->name) || g_strv_contains(incidental_options, option->name))
            continue;
        if (!option->value)
            g_string_append_printf(command, " --%s", option->name);
        for (char **value = options_list(gate->options, option->name); value && *value; value++) {
            g_autofree char *shown = g_strndup(*value, strcspn(*value, strcmp(option->name, "env") ? "" : "="));
            g_autofree char *word = command_join((char *[]){shown, NULL});
            g_string_append_printf(command, " --%s %s", option->name, word);
        }
    }
    return g_string_free(command, FALSE);
}

static char *describe_source(const struct gate *gate, const char *reason)
{
    if (!reason)
        return g_strdup("Its stored counts were used");
    if (gate->new->broken)
        return g_strdup("It was not measured, since HEAD does not build");
    if (!gate->old || gate->old->broken)
        return g_strdup("It could not be built");
    return g_strconcat("It was built and measured now, since ", reason, NULL);
}

static void add_remarks(const struct gate *gate, const char *reason, struct comparison *comparison)
{
    g_autofree char *how = describe_source(gate, reason);
    g_autofree char *base =
        g_strdup_printf("The base is %.*s, %s. %s.", SHORT_COMMIT, gate->base.commit, gate->base.reason, how);
    comparison_add_remark(comparison, base);
    for (guint i = 0; i < gate->archive.remarks->len; i++)
        comparison_add_remark(comparison, gate->archive.remarks->pdata[i]);
    for (guint i = 0; i < gate->remarks->len; i++)
        comparison_add_remark(comparison, gate->remarks->pdata[i]);
    if (comparison->verdict != OVERALL_PASS) {
        g_autofree char *command = reproduction(gate), *line = g_strconcat(REPRODUCTION_LEAD, command, NULL);
        comparison_add_remark(comparison, line);
    }
}

static struct comparison *compare_with_base(struct gate *gate, GError **error)
{
    struct rules *rules = &gate->options->rules;
    rules->gate = true;
    rules->acceptances = gate->acceptances;
    g_autofree char *reason = NULL;
    struct results *old = try_stored_base(gate, &reason, error);
    if (!old && (!reason || !(old = measure_base(gate, error))))
        return NULL;
    g_autoptr(results) redefined = definitions_measure(gate->new, gate->changed, options_list(gate->options, "bench"));
    rules->redefined = redefined;
    if (!interrupt_signal())
        fail_mended_rows(old, gate->new->results);
    /* A suite from outside the repository is no part of the change, so nothing in it is new. */
    if (gate->project->suite_file)
        definitions_take_back(old, gate->lent, gate->remarks);
    g_free(old->label);
    g_free(old->commit);
    old->label = g_strndup(gate->base.commit, SHORT_COMMIT);
    old->commit = g_strdup(gate->base.commit);
    fields_set_all(old->build, gate->archive.build);

    g_autoptr(GHashTable) origins = archive_drift_origins(&gate->archive, gate->new->results);
    rules->drift_origins = origins;
    if (g_tree_nnodes(rules->drift_thresholds) && !drift_is_known(origins) && !gate->new->broken)
        remark(gate,
               "'drift:' was not checked, since no comparable counts are stored; 'benchgrind record' stores them.");
    struct comparison *comparison = comparison_new(old, g_steal_pointer(&gate->new->results), rules, error);
    if (!comparison)
        return NULL;
    add_remarks(gate, reason, comparison);
    if (gate->old)
        comparison_name_culprits(comparison, gate->old, gate->new, output_wants_stacks(gate->options->output));
    return comparison;
}

static int run_gate(struct options *options, GError **error)
{
    g_auto(gate) gate = {.options = options,
                         .project = project_open(options, error),
                         .lent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .acceptances = acceptances_new(),
                         .remarks = g_ptr_array_new_with_free_func(g_free)};
    if (!gate.project || !find_base(&gate, error) || !options_settings(options, error) || !open_head(&gate, error))
        return EXIT_BAD_INPUT;
    g_autoptr(comparison) comparison = compare_with_base(&gate, error);
    return comparison ? report_verdict(options, comparison, error) : EXIT_NOT_MEASURED;
}

const struct command gate_command = {
    .name = "gate",
    .summary = "For CI: compare this checkout with its merge base",
    .help = "An intended change is accepted by a line in a commit message:\n"
            "  Benchmark-Accept: GLOB [METRIC] [+N%]\n\n"
            "Examples:\n"
            "  benchgrind gate\n"
            "  benchgrind gate --base origin/release -o gate.json -o gate.md\n"
            "  benchgrind gate --measure both --threshold time=10%\n",
    .option_sets = OPTIONS_SUITE | OPTIONS_MEASURE | OPTIONS_VERDICT | OPTIONS_OUTPUT,
    .measures = "counts",
    .own_options = own_options,
    .run = run_gate,
};
