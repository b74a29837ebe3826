#include "harness/app/gate/gate.h"

#include "harness/app/compare.h"
#include "harness/app/culprits.h"
#include "harness/app/gate/archive.h"
#include "harness/app/gate/base.h"
#include "harness/app/gate/definitions.h"
#include "harness/app/gate/policy.h"
#include "harness/app/gate/recount.h"
#include "harness/app/gate/reverts.h"
#include "harness/process/interrupt.h"

struct gate {
    const struct context *context;
    const struct gate_request *request;
    struct settings settings;
    struct rules rules;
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
    struct side *old, *new; /* there is no old one if the base cannot be checked out */
    GPtrArray *acceptances;
    GPtrArray *remarks;
};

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
    settings_clear(&gate->settings);
    g_free(gate->remote);
    g_free(gate->head);
    g_free(gate->base_build);
    g_ptr_array_unref(gate->acceptances);
    g_ptr_array_unref(gate->remarks);
}
DEFINE_AUTO(gate)

#define remark(gate, ...) g_ptr_array_add((gate)->remarks, g_strdup_printf(__VA_ARGS__))

static bool find_base(struct gate *gate, GError **error)
{
    const struct repository *repository = gate->project->repository;
    enum changes changes;
    gate->remote = project_remote(gate->project, gate->request->remote);
    gate->head = repository_resolve(repository, "HEAD", error);
    if (!gate->head || !repository_changes(repository, &changes, error))
        return false;
    gate->edited = changes == CHANGES_TRACKED;
    if (!base_find(repository, gate->head, gate->edited, gate->request->base, gate->remote, &gate->base, error))
        return false;

    g_autoptr(GPtrArray) commits = repository_log(repository, gate->base.commit, gate->head, false, error);
    if (!commits)
        return false;
    log_forget_reverted(commits, gate->remarks);
    array_foreach (const struct commit *commit, commits)
        acceptances_add(gate->acceptances, commit, gate->remarks);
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
    if (gate->base_suite && definitions_overlap(head, gate->base_suite, gate->context->globs))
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
        remark(gate, "This change edits thresholds, limits, 'gate:' or 'drift:'; the base's apply until it is merged.");
    gate->rules.drift_thresholds = suite->drift;

    gate->base_build = g_strdup(gate->base_suite->build);
    gate->archive = (struct archive){.repository = gate->project->repository,
                                     .remote = gate->request->fetch ? gate->remote : NULL,
                                     .base = gate->base.commit,
                                     .folder = gate->project->folder,
                                     .build_command = gate->base_build};
    struct source source = {"HEAD", g_steal_pointer(&suite), .project = gate->project, .no_origin = true};
    gate->new = side_open(source, &gate->settings, error);
    if (!gate->new)
        return false;
    gate->new->results->commit = g_strdup(gate->head);
    gate->new->results->dirty = gate->edited;
    definitions_swap(gate->new->suite, gate->changed);
    return side_select(gate->new, gate->context->globs, error);
}

static struct results *unmeasured_rows(const struct suite *suite, char **globs)
{
    struct results *results = results_new();
    array_foreach (const struct benchmark *benchmark, suite->benchmarks)
        if (benchmark_selected(benchmark, globs))
            g_ptr_array_add(results->rows, benchmark_result(benchmark));
    return results;
}

/* A base that cannot be checked out, say for a lost submodule, fails like one that does not build. */
static struct results *measure_base(struct gate *gate, GError **error)
{
    char **globs = gate->context->globs;
    g_autoptr(results) failures = unmeasured_rows(gate->base_suite, globs);
    g_autoptr(GError) problem = NULL;
    struct source source = {"the base", g_steal_pointer(&gate->base_suite), .project = gate->project,
                            .commit = gate->base.commit};
    gate->old = side_open(source, &gate->settings, &problem);
    if (gate->old)
        side_follow(gate->old, gate->new, globs);
    else
        array_foreach (struct result *row, failures->rows)
            result_fail(row, STATUS_FAILED, problem->message);
    if (!measure_for_verdict(&gate->rules, gate->old, gate->new, error))
        return NULL;
    return gate->old ? g_steal_pointer(&gate->old->results) : g_steal_pointer(&failures);
}

static char *describe_source(const struct gate *gate, const struct results *base)
{
    if (gate->new->broken)
        return g_strdup("It was not measured, since HEAD does not build");
    if (!gate->old || gate->old->broken)
        return g_strdup("It could not be built");
    unsigned reused = 0, counted = 0;
    array_foreach (const struct result *row, base->rows) {
        reused += row->reused;
        counted += result_was_counted(row);
    }
    if (!reused)
        return g_strdup("It was built and measured now");
    if (reused == counted)
        return g_strdup("It was built, and stored counts were used, since their inputs are the same");
    return g_strdup_printf(
        "It was built, and stored counts were used for the %u of its %u rows whose inputs are the same", reused,
        counted);
}

static void add_remarks(const struct gate *gate, struct comparison *comparison)
{
    g_autofree char *how = describe_source(gate, comparison->old);
    g_autofree char *base =
        g_strdup_printf("The base is %.*s, %s. %s.", SHORT_COMMIT, gate->base.commit, gate->base.reason, how);
    comparison_add_remark(comparison, base);
    array_foreach (const char *text, gate->archive.remarks)
        comparison_add_remark(comparison, text);
    array_foreach (const char *text, gate->remarks)
        comparison_add_remark(comparison, text);
    if (comparison->verdict != OVERALL_PASS) {
        g_autofree char *line = g_strdup_printf(REPRODUCTION_LEAD PACKAGE " gate --base %.*s%s", SHORT_COMMIT,
                                                gate->base.commit, gate->request->repetition);
        comparison_add_remark(comparison, line);
    }
}

static struct comparison *compare_with_base(struct gate *gate, GError **error)
{
    struct rules *rules = &gate->rules;
    rules->gate = true;
    rules->acceptances = gate->acceptances;
    archive_start(&gate->archive, gate->settings.memory);
    struct results *old = measure_base(gate, error);
    archive_wait(&gate->archive);
    if (!old)
        return NULL;
    g_autoptr(results) redefined = definitions_measure(gate->new, gate->changed, gate->context->globs);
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

    g_autoptr(GHashTable) origins = archive_drift_origins(&gate->archive, old, rules);
    rules->drift_origins = origins;
    if (g_tree_nnodes(rules->drift_thresholds) && !drift_is_known(origins) && !gate->new->broken)
        remark(gate,
               "'drift:' was not checked, since no comparable counts are stored; 'benchgrind record' stores them.");
    origins_recount(gate->project, old, gate->new, rules, gate->remarks);
    struct comparison *comparison = comparison_new(old, g_steal_pointer(&gate->new->results), rules, error);
    if (!comparison)
        return NULL;
    add_remarks(gate, comparison);
    if (gate->old)
        comparison_name_culprits(comparison, gate->old, gate->new, gate->context->stacks);
    return comparison;
}

struct comparison *app_gate(const struct context *context, const struct gate_request *request, GError **error)
{
    g_auto(gate) gate = {.context = context,
                         .request = request,
                         .rules = context->rules,
                         .project = project_open(context->suite_path, error),
                         .lent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .acceptances = acceptances_new(),
                         .remarks = g_ptr_array_new_with_free_func(g_free)};
    if (!gate.project || !find_base(&gate, error) || !settings_open(&gate.settings, context, error) ||
        !open_head(&gate, error))
        return NULL;
    return compare_with_base(&gate, error);
}
