#include "harness/app/gate/baseline.h"

#include "harness/store/reuse.h"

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
        const char *objection = reuse_base_objection(g_hash_table_lookup(rows, key), head, request->rules);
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
    array_foreach (const struct benchmark *benchmark, request->suite->benchmarks)
        if (!g_hash_table_contains(in_head, benchmark->name) && name_selected(benchmark->name, request->globs))
            g_ptr_array_add(base->rows, benchmark_result(benchmark));
    return true;
}

struct results *baseline_from_stored(GPtrArray *entries, const struct baseline_request *request, char **reason)
{
    struct results *stored = reuse_base_entry(entries, request->head->fingerprint, request->build, reason);
    g_autoptr(results) base = results_new();
    if (!stored || !covers_head(stored, request, reason) || !take_rows(stored, request, base, reason))
        return NULL;
    base->created = g_strdup(stored->created);
    fields_set_all(base->fingerprint, stored->fingerprint);
    return g_steal_pointer(&base);
}
