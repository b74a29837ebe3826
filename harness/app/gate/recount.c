#include "harness/app/gate/recount.h"

#include "harness/measure/measure.h"
#include "harness/measure/redraw.h"
#include "parsers/model/thresholds.h"

/* From the commit of each origin that fails a row to the names of those benchmarks, both as keys of fields. */
static GTree *failing_origins(const struct results *base, const struct results *head, const struct rules *rules)
{
    GTree *commits =
        g_tree_new_full((GCompareDataFunc)(void (*)(void))g_strcmp0, NULL, NULL, (GDestroyNotify)g_tree_unref);
    g_autoptr(comparison) comparison = comparison_new(results_copy(base), results_copy(head), rules, NULL);
    const GPtrArray *rows = comparison ? comparison->rows : NULL;
    array_foreach (const struct row *row, rows) {
        changes_foreach (change, row) {
            if (!change->drifted || row->outcome == OVERALL_PASS ||
                (change->direction > 0 && g_str_equal(change->drift_commit, base->commit)))
                continue;
            if (!g_tree_lookup(commits, change->drift_commit))
                g_tree_insert(commits, (char *)change->drift_commit, fields_new());
            fields_set(g_tree_lookup(commits, change->drift_commit), row->new->name, "");
        }
    }
    return commits;
}

static unsigned how_many_draws(const struct result *origin, const struct result *head, unsigned rows, const void *rules)
{
    g_autoptr(result) scaled = result_scaled_like(origin, head);
    return draws_wanted(scaled, head, rules, rows);
}

static void redraw_for_drift(const struct side *origin, const struct side *head, const struct rules *rules)
{
    g_autoptr(GTree) thresholds = fields_new();
    for (size_t i = 0; i < metric_count; i++)
        thresholds_set(thresholds, metrics[i].name, "off", NULL);
    fields_set_all(thresholds, rules->drift_thresholds);
    struct rules of_drift = {
        .thresholds = thresholds, .false_alarm_rate = rules->false_alarm_rate, .acceptances = rules->acceptances};
    sides_redraw(origin, head, &(struct stopping_rule){.draws_wanted = how_many_draws, .data = &of_drift});
}

static struct results *count_commit(const struct project *project, const char *commit, const char *fallback,
                                    const struct side *head, GTree *names, const struct rules *rules)
{
    g_autofree char *label = g_strndup(commit, SHORT_COMMIT);
    struct source source = {label, project_suite(project, commit, fallback, NULL), .project = project,
                            .commit = commit};
    g_autoptr(side) side = side_open(source, head->settings, NULL);
    if (!side)
        return results_new();
    side->phases &= ~PHASE_TIME;
    g_autoptr(GPtrArray) globs = g_ptr_array_new();
    g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
    array_foreach (const struct trial *trial, head->trials) {
        const struct benchmark *whole = trial->benchmark->whole ? trial->benchmark->whole : trial->benchmark;
        if (!fields_get(names, trial->benchmark->name))
            continue;
        g_ptr_array_add(globs, trial->benchmark->name);
        if (g_hash_table_add(added, (void *)whole))
            side_add_trial(side, whole);
    }
    g_ptr_array_add(globs, NULL);
    side->globs = (char **)globs->pdata;
    measure(PLAN_ALONE(side), NULL);
    redraw_for_drift(side, head, rules);
    return g_steal_pointer(&side->results);
}

/* Returns whether any was replaced. */
static bool replace_origins(GHashTable *origins, const char *commit, const struct results *fresh)
{
    g_autoptr(GHashTable) rows = results_index(fresh);
    bool replaced = false;
    GHashTableIter iterator;
    void *value;
    for (g_hash_table_iter_init(&iterator, origins); g_hash_table_iter_next(&iterator, NULL, &value);) {
        struct drift_origin *origin = value;
        g_autofree char *key = g_strcmp0(origin->commit, commit) ? NULL : result_key(origin->row);
        const struct result *row = key ? g_hash_table_lookup(rows, key) : NULL;
        if (!row || row->status != STATUS_OK || !result_was_counted(row))
            continue;
        result_free((struct result *)origin->row);
        origin->row = result_copy(row);
        replaced = true;
    }
    return replaced;
}

void origins_recount(const struct project *project, const struct results *base, const struct side *head,
                     const struct rules *rules, GPtrArray *remarks)
{
    if (!rules->drift_origins || !g_tree_nnodes(rules->drift_thresholds))
        return;
    replace_origins(rules->drift_origins, base->commit, base);
    g_autoptr(GTree) commits = failing_origins(base, head->results, rules);
    fields_foreach (node, commits) {
        const char *commit = field_key(node);
        g_autoptr(results) fresh = count_commit(project, commit, base->commit, head, g_tree_node_value(node), rules);
        const char *outcome = replace_origins(rules->drift_origins, commit, fresh)
                                  ? "was built again to check the drift since then"
                                  : "cannot be measured here, so the drift since then rests on its stored counts";
        g_ptr_array_add(remarks, g_strdup_printf("%.*s %s.", SHORT_COMMIT, commit, outcome));
    }
}
