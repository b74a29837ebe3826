#include "parsers/import/import.h"

#include "parsers/import/rows.h"

void import_rename(struct result *row, const char *name)
{
    g_free(row->name);
    row->name = g_strdup(name);
    g_tree_remove_all(row->params);
}

static void take_text(char **target, char **source)
{
    if (!*target)
        *target = g_steal_pointer(source);
}

static void move_items(GPtrArray *target, GPtrArray *source)
{
    while (source->len)
        g_ptr_array_add(target, g_ptr_array_steal_index(source, 0));
}

static bool join_samples(struct result *row, const struct series *series, GError **error)
{
    const struct series *earlier = result_series(row, series->name);
    if (earlier && g_strcmp0(earlier->scope, series->scope))
        return fail(error, ERROR_INPUT, "'%s' has %s both with and without the kernel's share", row->name,
                    series->name);

    struct series *joined = NULL;
    for (guint i = 0, next = 0; i < series->batches->len; i++) {
        const struct batch *batch = &g_array_index(series->batches, struct batch, i);
        for (guint j = 0; j < batch->size; j++)
            joined = result_add_sample(row, series->name, g_array_index(series->values, double, next++), batch);
    }
    if (joined && !joined->scope)
        joined->scope = g_strdup(series->scope);
    if (joined)
        joined->running = MIN(joined->running, series->running);
    return true;
}

/* Clears the status of a skipped row, and returns its reason. */
static char *take_skip(struct result *row)
{
    if (row->status != STATUS_SKIPPED)
        return NULL;
    row->status = STATUS_OK;
    return row->error ? g_steal_pointer(&row->error) : g_strdup(NO_REASON);
}

static bool join_row(struct result *row, struct result *part, GError **error)
{
    /* Two profiles may be two runs or two processes, and a forked child's repeats its parent's counts. */
    if (row->counts->len && part->counts->len)
        return fail(error, ERROR_INPUT, "an earlier file has counts of '%s' too; give each file a --name", row->name);
    if (part->counts->len) {
        move_items(row->counts, part->counts);
        move_items(row->causes, part->causes);
        row->stability = part->stability;
        row->count_runs = part->count_runs;
        row->clock_bound = part->clock_bound;
    }
    array_foreach (struct series *series, part->samples)
        if (!join_samples(row, series, error))
            return false;

    fields_set_all(row->absent, part->absent);
    array_foreach (struct series *series, row->samples)
        fields_set(row->absent, series->name, NULL);
    fields_set_all(row->hashes, part->hashes);
    fields_set_all(row->thresholds, part->thresholds);
    g_autofree char *skipped = take_skip(row), *part_skipped = take_skip(part);
    row->status = MAX(row->status, part->status);
    take_text(&row->error, &part->error);
    if (skipped || part_skipped)
        row_mark_skipped(row, skipped ? skipped : part_skipped);
    take_text(&row->command, &part->command);
    take_text(&row->engine, &part->engine);
    return true;
}

bool import_join(struct results *all, struct results *part, GError **error)
{
    const char *field = fields_difference(all->fingerprint, part->fingerprint);
    if (field && g_tree_nnodes(all->fingerprint) && g_tree_nnodes(part->fingerprint))
        return fail(error, ERROR_INPUT, "its counts do not go with the earlier ones: their '%s' differs", field);
    fields_set_all(all->fingerprint, part->fingerprint);
    all->imported |= part->imported;
    GHashTableIter machines;
    void *id, *machine;
    for (g_hash_table_iter_init(&machines, part->machines); g_hash_table_iter_next(&machines, &id, &machine);)
        g_hash_table_insert(all->machines, g_strdup(id), g_tree_ref(machine));

    g_autoptr(GHashTable) index = results_index(all);
    for (guint i = 0; i < part->rows->len; i++) {
        g_autofree char *key = result_key(part->rows->pdata[i]);
        struct result *same = g_hash_table_lookup(index, key);
        if (!same)
            g_ptr_array_add(all->rows, g_steal_pointer(&part->rows->pdata[i]));
        else if (!join_row(same, part->rows->pdata[i], error))
            return false;
    }
    return true;
}
