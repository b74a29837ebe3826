#include "harness/gate/baseline.h"

static struct results *choose_entry(GPtrArray *entries, const struct baseline_request *request, char **reason)
{
    const char *other_fingerprint = NULL, *other_build = NULL;
    array_foreach (struct results *entry, entries) {
        const char *fingerprint = fields_difference(entry->fingerprint, request->head->fingerprint);
        const char *build = fields_difference(entry->build, request->build);
        if (!fingerprint && !build)
            return entry;
        if (fingerprint)
            other_fingerprint = fingerprint;
        else
            other_build = build;
    }
    if (other_build)
        *reason = g_strdup_printf("its stored counts come from another build %s", other_build);
    else if (other_fingerprint)
        *reason = g_strdup_printf("the fingerprint of its stored counts differs in '%s'", other_fingerprint);
    else
        *reason = g_strdup("no counts are stored for it");
    return NULL;
}

static bool same_hash(const struct result *stored, const struct result *head, const char *key)
{
    return !g_strcmp0(fields_get(stored->hashes, key), fields_get(head->hashes, key));
}

static bool had_real_clock(const struct result *row)
{
    return g_ptr_array_find_with_equal_func(row->causes, "real clock", g_str_equal, NULL);
}

/* NULL if @stored can stand in for the base's row. */
static const char *objection_to(const struct result *stored, const struct result *head, const struct rules *rules)
{
    if (!stored || stored->status != STATUS_OK || !result_was_counted(stored))
        return "has no stored counts";
    if (!same_hash(stored, head, HASH_DEFINITION))
        return "was stored under another definition";
    if (head->status != STATUS_OK)
        return NULL;
    if (!same_hash(stored, head, HASH_OUTSIDE))
        return "was stored with other outside programs or libraries";
    if (had_real_clock(stored) != had_real_clock(head))
        return "could be pinned on one side only";
    array_foreach (struct count *count, head->counts)
        if (!result_count(stored, count->name))
            return "has not all its counts stored";
    const struct count *instructions = result_count(stored, "Ir");
    if (instructions && instructions->min < instructions->max && !instructions->runs)
        return "varies, and was stored without its single runs";
    if (!counts_moved(stored, head, rules))
        return NULL;
    return stored->stability == STABILITY_VARIES || head->stability == STABILITY_VARIES
               ? "varies, and the stored runs do not show it to be unchanged"
               : "moved past a threshold against the stored counts";
}

static bool object(const struct result *row, const char *objection, char **reason)
{
    g_autofree char *title = result_title(row);
    *reason = g_strdup_printf("'%s' %s", title, objection);
    return false;
}

static bool covers_head(const struct results *stored, const struct baseline_request *request, char **reason)
{
    g_autoptr(GHashTable) in_base = suite_index(request->suite);
    g_autoptr(GHashTable) rows = results_index(stored);
    array_foreach (const struct result *head, request->head->rows) {
        if (!g_hash_table_contains(in_base, head->name))
            continue;
        g_autofree char *key = result_key(head);
        const char *objection = objection_to(g_hash_table_lookup(rows, key), head, request->rules);
        if (objection)
            return object(head, objection, reason);
    }
    return true;
}

/* As side_follow() would have them: the rows that the head has too, then empty ones for what it removed. */
static bool take_rows(struct results *stored, const struct baseline_request *request, struct results *base,
                      char **reason)
{
    g_autoptr(GHashTable) in_base = suite_index(request->suite);
    g_autoptr(GHashTable) head_rows = results_index(request->head);
    g_autoptr(GHashTable) in_head = g_hash_table_new(g_str_hash, g_str_equal);
    array_foreach (struct result *row, request->head->rows)
        g_hash_table_add(in_head, row->name);

    for (guint i = 0; i < stored->rows->len; i++) {
        struct result *row = stored->rows->pdata[i];
        g_autofree char *key = result_key(row);
        if (row->variant || !g_hash_table_contains(in_base, row->name) || !g_hash_table_contains(in_head, row->name))
            continue;
        if (!g_hash_table_contains(head_rows, key))
            return object(row, "is stored, but was not measured now", reason);
        /* Samples from another run could only advise, and are not asked for. */
        g_ptr_array_set_size(row->samples, 0);
        fields_set(row->absent, ALL_SAMPLES, NULL);
        g_ptr_array_add(base->rows, g_steal_pointer(&stored->rows->pdata[i]));
    }
    array_foreach (const struct benchmark *benchmark, request->suite->benchmarks) {
        if (!g_hash_table_contains(in_head, benchmark->name) && name_selected(benchmark->name, request->globs))
            g_ptr_array_add(base->rows, benchmark_result(benchmark));
    }
    return true;
}

struct results *baseline_from_stored(GPtrArray *entries, const struct baseline_request *request, char **reason)
{
    struct results *stored = choose_entry(entries, request, reason);
    g_autoptr(results) base = results_new();
    if (!stored || !covers_head(stored, request, reason) || !take_rows(stored, request, base, reason))
        return NULL;
    base->created = g_strdup(stored->created);
    fields_set_all(base->fingerprint, stored->fingerprint);
    return g_steal_pointer(&base);
}
