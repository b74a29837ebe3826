#include "harness/store/checksum.h"

#include "parsers/model/digest.h"

static bool is_region_of(const struct result *row, const struct result *whole)
{
    return row->region && g_str_equal(row->name, whole->name) && !g_strcmp0(row->variant, whole->variant) &&
           !fields_difference(row->params, whole->params);
}

/* NULL if any of them is not exact. */
static GPtrArray *family_of(const struct results *results, struct result *whole)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_add(rows, whole);
    array_foreach (struct result *row, results->rows)
        if (is_region_of(row, whole) && row->counts->len)
            g_ptr_array_add(rows, row);
    array_foreach (const struct result *row, rows)
        if (row->status != STATUS_OK || row->stability != STABILITY_EXACT || row->clock_bound)
            return NULL;
    return g_steal_pointer(&rows);
}

static char *checksum_of(const GPtrArray *rows)
{
    static const char *const inputs[] = {HASH_KEY, HASH_INSIDE, HASH_OUTSIDE};
    const struct result *whole = rows->pdata[0];
    g_autoptr(GTree) facts = fields_new();
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        fields_set(facts, inputs[i], fields_get(whole->hashes, inputs[i]));
    if (whole->group)
        g_tree_insert(facts, g_strdup("per"), g_strdup_printf("%u", whole->per));
    array_foreach (const struct result *row, rows)
        array_foreach (const struct count *count, row->counts)
            g_tree_insert(facts, g_strconcat(count->name, "/", row->region, NULL),
                          g_strdup_printf("%" G_GINT64_FORMAT, count->value));
    g_autofree char *text = fields_join(facts, "\n");
    return digest_of_text(text);
}

void checksums_add(struct results *results)
{
    array_foreach (struct result *row, results->rows) {
        /* One that came through a shard's file has it from the notes there. */
        if (!fields_get(row->hashes, HASH_KEY) || fields_get(row->hashes, HASH_CHECKSUM))
            continue;
        bool is_shared = row->manifest && !row->manifest->is_local && !row->manifest->is_partial;
        g_autoptr(GPtrArray) rows = is_shared ? family_of(results, row) : NULL;
        if (rows)
            g_tree_insert(row->hashes, g_strdup(HASH_CHECKSUM), checksum_of(rows));
        else
            fields_set(row->hashes, HASH_KEY, NULL);
    }
}

GPtrArray *checksum_verify(const struct results *entry, guint index)
{
    struct result *whole = entry->rows->pdata[index];
    g_autoptr(GPtrArray) rows = whole->region ? NULL : family_of(entry, whole);
    g_autofree char *checksum = rows ? checksum_of(rows) : NULL;
    return checksum && !g_strcmp0(checksum, fields_get(whole->hashes, HASH_CHECKSUM)) ? g_steal_pointer(&rows) : NULL;
}
