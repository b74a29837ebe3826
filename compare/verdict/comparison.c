#include "compare/verdict/judge.h"

GTree *thresholds_in_force(const struct result *row, const struct rules *rules)
{
    GTree *thresholds = fields_copy(row->thresholds);
    if (rules->thresholds)
        thresholds_override(thresholds, rules->thresholds);
    return thresholds;
}

struct comparison *comparison_new_empty(struct results *old, struct results *new)
{
    struct comparison *comparison = g_new(struct comparison, 1);
    *comparison = (struct comparison){
        .old = old,
        .new = new,
        .rows = g_ptr_array_new_with_free_func((GDestroyNotify)row_free),
        .remarks = g_ptr_array_new_with_free_func(g_free),
    };
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    if (!comparison)
        return;
    g_ptr_array_unref(comparison->rows);
    g_ptr_array_unref(comparison->remarks);
    results_free(comparison->old);
    results_free(comparison->new);
    g_free(comparison);
}

void comparison_add_remark(struct comparison *comparison, const char *text)
{
    g_ptr_array_add(comparison->remarks, g_strdup(text));
}

bool comparison_gates_nothing(const struct comparison *comparison)
{
    array_foreach (struct row *row, comparison->rows)
        if (row->gated)
            return false;
    return comparison->verdict == OVERALL_PASS;
}

static bool any_count_moved(const struct row *row)
{
    changes_foreach (change, row)
        if (change->kind == METRIC_COUNT && fabs(change->difference) > 0 && !change->within_noise)
            return true;
    return false;
}

/* Before there were manifests, the hash of the programs left out scripts and data. Such a row has no inside. */
static const char *inputs_of(const struct result *result)
{
    if (!result || result->status != STATUS_OK ||
        (fields_get(result->hashes, HASH_OUTSIDE) && !fields_get(result->hashes, HASH_INSIDE)))
        return NULL;
    return fields_get(result->hashes, HASH_PROGRAMS);
}

static bool has_same_inputs(const struct row *row)
{
    const char *inputs = inputs_of(row->old);
    return inputs && !g_strcmp0(inputs, inputs_of(row->new)) && !g_strcmp0(row->old->command, row->new->command) &&
           !g_strcmp0(fields_get(row->old->hashes, HASH_DEFINITION), fields_get(row->new->hashes, HASH_DEFINITION));
}

unsigned comparison_count_unreached(const struct comparison *comparison)
{
    unsigned count = 0;
    const struct row *whole = NULL;
    array_foreach (const struct row *row, comparison->rows) {
        /* Regions follow their benchmark, and share its inputs. */
        whole = row_result(row)->region ? whole : row;
        count += whole && g_str_equal(row_result(whole)->name, row_result(row)->name) && has_same_inputs(whole) &&
                 row->old && row->new && row->verdict != VERDICT_FAILED && !any_count_moved(row);
    }
    return count;
}

/* A side that failed before its framework had shown any row has failed in each that the other side has. */
static void spread_failures(struct results *side, const struct results *other)
{
    g_autoptr(GHashTable) own = NULL;
    for (guint i = side->rows->len; i--;) {
        struct result *whole = side->rows->pdata[i];
        if (whole->status == STATUS_OK || g_strcmp0(whole->group, whole->name) != 0)
            continue;
        own = own ? own : results_index(side);
        guint place = i;
        array_foreach (const struct result *row, other->rows) {
            g_autofree char *key = result_key(row);
            if (g_strcmp0(row->group, whole->name) || g_strcmp0(row->variant, whole->variant) ||
                g_hash_table_contains(own, key))
                continue;
            struct result *failed = result_copy(whole);
            g_free(failed->name);
            failed->name = g_strdup(row->name);
            g_clear_pointer(&whole->stderr_tail, g_free);
            g_ptr_array_insert(side->rows, (int)++place, failed);
        }
        if (place > i)
            g_ptr_array_remove_index(side->rows, i);
    }
}

/* A gate knows which benchmarks are new or removed, so it needs none in common. */
static bool match_rows(struct comparison *comparison, const struct rules *rules, GError **error)
{
    const GPtrArray *old_rows = comparison->old->rows, *new_rows = comparison->new->rows;
    g_autoptr(GHashTable) unmatched = results_index(comparison->old);
    bool any_in_common = false;
    array_foreach (const struct result *new, new_rows) {
        g_autofree char *key = result_key(new);
        struct result *old = g_hash_table_lookup(unmatched, key);
        if (old && old->per && new->per)
            result_rescale(old, new->per);
        g_ptr_array_add(comparison->rows, row_new(old, new));
        any_in_common |= g_hash_table_remove(unmatched, key);
    }
    array_foreach (const struct result *old, old_rows) {
        g_autofree char *key = result_key(old);
        if (g_hash_table_contains(unmatched, key))
            g_ptr_array_add(comparison->rows, row_new(old, NULL));
    }
    if (any_in_common || (rules->gate && new_rows->len))
        return true;

    if (!old_rows->len || !new_rows->len)
        return fail(error, ERROR_MEASUREMENT, "nothing to compare: the %s side has no benchmarks",
                    old_rows->len ? "new" : "old");
    g_autofree char *old = result_title(old_rows->pdata[0]), *new = result_title(new_rows->pdata[0]);
    return fail(error, ERROR_MEASUREMENT,
                "the two sides have no benchmark in common: the old one starts with '%s' and the new one with '%s'",
                old, new);
}

static bool check_not_all_skipped(const struct comparison *comparison, GError **error)
{
    bool skipped = false;
    array_foreach (const struct row *row, comparison->rows) {
        if (!row->old || !row->new)
            continue;
        if (row->old->status != STATUS_SKIPPED)
            return true;
        skipped = true;
    }
    return !skipped ||
           fail(error, ERROR_MEASUREMENT, "nothing to compare: the old side skipped every benchmark that both have");
}

static bool check_counts_comparable(const struct comparison *comparison, GError **error)
{
    GTree *old = comparison->old->fingerprint, *new = comparison->new->fingerprint;
    const char *field = fields_difference(old, new);
    array_foreach (const struct row *row, comparison->rows) {
        if (!row->old || !row->new || !result_was_counted(row->old) || !result_was_counted(row->new))
            continue;
        if (field) {
            g_autofree char *difference = describe_difference(field, fields_get(old, field), fields_get(new, field));
            return fail(error, ERROR_MEASUREMENT,
                        "the counts cannot be compared, since their fingerprints differ: %s; measure both sides alike",
                        difference);
        }
        if (row->old->engine && row->new->engine && !g_str_equal(row->old->engine, row->new->engine)) {
            g_autofree char *difference = describe_difference("engine", row->old->engine, row->new->engine);
            return fail(error, ERROR_MEASUREMENT,
                        "the counts of '%s' cannot be compared: %s; use one --engine for both", row->new->name,
                        difference);
        }
    }
    return true;
}

static void judge_row(struct row *row, struct judge judge)
{
    g_autoptr(GTree) thresholds = thresholds_in_force(row_result(row), judge.rules);
    judge.thresholds = thresholds;
    if (judge_superseded(row, &judge))
        return;
    judge_counts(row, &judge);
    judge_draws(row, &judge);
    judge_samples(row, &judge);
    judge_drift(row, &judge);
    judge_absences(row, &judge);
    note_disagreement(row);
    note_circumstances(row);
    judge_outcome(row, &judge);
    judge_limits(row, &judge);
    judge_redefinition(row, &judge);
}

/* Equal for a benchmark's own row and those of its regions. */
static char *benchmark_key(const struct row *row)
{
    struct result whole = *row_result(row);
    whole.region = NULL;
    return result_key(&whole);
}

/* From benchmark_key() to the number of its rows that have samples on both sides. */
static GHashTable *count_sampled(const GPtrArray *rows)
{
    GHashTable *sampled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    array_foreach (const struct row *row, rows) {
        if (!row->old || !row->new || !row->old->samples->len || !row->new->samples->len)
            continue;
        char *key = benchmark_key(row);
        g_hash_table_insert(sampled, key, GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(sampled, key)) + 1));
    }
    return sampled;
}

static unsigned count_varying(const GPtrArray *rows)
{
    unsigned varying = 0;
    array_foreach (const struct row *row, rows)
        varying += row->old && row->new &&
                   (row->old->stability == STABILITY_VARIES || row->new->stability == STABILITY_VARIES);
    return varying;
}

static bool was_drawn(const struct result *result)
{
    return result && result->counts->len && count_draws(result->counts->pdata[0]);
}

static bool only_advises(const struct row *row)
{
    changes_foreach (change, row)
        if (!isnan(change->p_value) && change->verdict && !change->gates)
            return true;
    return false;
}

struct comparison *comparison_new(struct results *old, struct results *new, const struct rules *rules, GError **error)
{
    g_autoptr(comparison) comparison = comparison_new_empty(old, new);
    spread_failures(old, new);
    spread_failures(new, old);
    if (!match_rows(comparison, rules, error) || !check_not_all_skipped(comparison, error) ||
        !check_counts_comparable(comparison, error))
        return NULL;

    g_autoptr(GHashTable) sampled = count_sampled(comparison->rows);
    struct judge judge = {.rules = rules, .old_machines = old->machines, .new_machines = new->machines};
    /* Where both are left to chance, counts and samples each get half of the false-alarm rate. */
    unsigned varying = count_varying(comparison->rows), kinds = varying && g_hash_table_size(sampled) ? 2 : 1;
    judge.varying = kinds * varying;
    array_foreach (const struct row *row, comparison->rows)
        judge.drawn += was_drawn(row->old) && was_drawn(row->new);
    bool advice = false;
    array_foreach (struct row *row, comparison->rows) {
        g_autofree char *key = benchmark_key(row);
        judge.benchmarks = kinds * g_hash_table_size(sampled) * GPOINTER_TO_UINT(g_hash_table_lookup(sampled, key));
        judge_row(row, judge);
        comparison->verdict = MAX(comparison->verdict, row->outcome);
        advice |= only_advises(row);
    }
    offers_join(comparison->rows);
    if (advice && !rules->gate_stored_times)
        comparison_add_remark(comparison, "Times from separate runs only advise; on a quiet machine, "
                                          "--gate-stored-times makes them gate.");
    return g_steal_pointer(&comparison);
}

GPtrArray *rows_describe(const struct results *results)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)row_free);
    array_foreach (const struct result *result, results->rows) {
        struct row *row = row_new(NULL, result);
        judge_row(row, (struct judge){.rules = &(struct rules){0}});
        /* A limit is noted here, and only a comparison fails by it. */
        if (row->verdict != VERDICT_FAILED)
            row->outcome = OVERALL_PASS;
        if (row->verdict != VERDICT_FAILED && row->verdict != VERDICT_SKIPPED)
            row->verdict = VERDICT_NONE;
        g_ptr_array_add(rows, row);
    }
    return rows;
}
