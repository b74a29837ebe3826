#include "parsers/notes/merge.h"

#include "parsers/notes/scan.h"
#include "parsers/notes/write.h"

#include <string.h>

#define SWAP(one, other)                                                                                               \
    do {                                                                                                               \
        __auto_type held = (one);                                                                                      \
        (one) = (other);                                                                                               \
        (other) = held;                                                                                                \
    } while (0)

static bool has_batch(const struct series *series, guint among, const struct batch *wanted)
{
    for (guint i = 0; i < among; i++) {
        const struct batch *batch = &g_array_index(series->batches, struct batch, i);
        if (batch->pass == wanted->pass && !g_strcmp0(batch->machine, wanted->machine) &&
            !g_strcmp0(batch->pair, wanted->pair))
            return true;
    }
    return false;
}

static void keep_samples(struct result *later, const struct series *earlier)
{
    struct series *series = result_series(later, earlier->name);
    guint own_batches = series ? series->batches->len : 0;
    for (guint i = 0, start = 0; i < earlier->batches->len; i++) {
        const struct batch *batch = &g_array_index(earlier->batches, struct batch, i);
        if (batch->size && !has_batch(series, own_batches, batch)) {
            for (guint j = 0; j < batch->size; j++)
                series =
                    result_add_sample(later, earlier->name, g_array_index(earlier->values, double, start + j), batch);
            series->running = MIN(series->running, earlier->running);
            if (!series->scope)
                series->scope = g_strdup(earlier->scope);
        }
        start += batch->size;
    }
    fields_set(later->absent, earlier->name, NULL);
    fields_set(later->absent, ALL_SAMPLES, NULL);
}

/* A row that was only timed still has a size among its counts. */
static void keep_counts(struct result *later, struct result *earlier)
{
    if (result_count(later, "Ir") || !result_count(earlier, "Ir"))
        return;
    SWAP(later->counts, earlier->counts);
    SWAP(later->engine, earlier->engine);
    SWAP(later->causes, earlier->causes);
    later->stability = earlier->stability;
    later->count_runs = earlier->count_runs;
    later->clock_bound = earlier->clock_bound;
    fields_set_all(later->hashes, earlier->hashes);
    fields_set(later->absent, ALL_COUNTS, NULL);
}

/* Leaves the merged row in @earlier, so that rows keep their order. */
static void merge_row(struct result *earlier, struct result *later)
{
    bool alike = !g_strcmp0(fields_get(earlier->hashes, HASH_DEFINITION), fields_get(later->hashes, HASH_DEFINITION));
    if (earlier->status == STATUS_OK && later->status != STATUS_OK)
        return;
    if (alike && earlier->status == STATUS_OK) {
        keep_counts(later, earlier);
        for (guint i = 0; i < earlier->samples->len; i++)
            keep_samples(later, earlier->samples->pdata[i]);
    }
    SWAP(*earlier, *later);
}

static void merge_entry(struct results *earlier, struct results *later)
{
    if (later->created)
        SWAP(earlier->created, later->created);
    GHashTableIter machines;
    void *id, *machine;
    for (g_hash_table_iter_init(&machines, later->machines); g_hash_table_iter_next(&machines, &id, &machine);)
        g_hash_table_replace(earlier->machines, g_strdup(id), g_tree_ref(machine));

    g_autoptr(GHashTable) index = results_index(earlier);
    for (guint i = 0; i < later->rows->len; i++) {
        g_autofree char *key = result_key(later->rows->pdata[i]);
        struct result *known = g_hash_table_lookup(index, key);
        if (known)
            merge_row(known, later->rows->pdata[i]);
        else
            g_ptr_array_add(earlier->rows, g_steal_pointer(&later->rows->pdata[i]));
    }
}

static gboolean same_entry(const void *one, const void *other)
{
    const struct results *a = one, *b = other;
    return !fields_difference(a->fingerprint, b->fingerprint) && !fields_difference(a->build, b->build);
}

GString *note_merge(char *note, const char *commit)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    for (struct note_entry entry; note_next_entry(&note, commit, &entry);) {
        if (entry.state == ENTRY_LATER_LAYOUT) {
            if (!g_ptr_array_find_with_equal_func(unknown, g_strchomp(entry.rest), g_str_equal, NULL))
                g_ptr_array_add(unknown, entry.rest);
            continue;
        }
        g_autoptr(results) results = note_decode_entry(&entry, NULL);
        guint index;
        if (results && g_ptr_array_find_with_equal_func(entries, results, same_entry, &index))
            merge_entry(entries->pdata[index], results);
        else if (results)
            g_ptr_array_add(entries, g_steal_pointer(&results));
    }
    GString *merged = g_string_new(NULL);
    for (guint i = 0; i < entries->len; i++)
        note_append_entry(merged, entries->pdata[i]);
    for (guint i = 0; i < unknown->len; i++)
        g_string_append_printf(merged, "%s\n", (char *)unknown->pdata[i]);
    return merged;
}
