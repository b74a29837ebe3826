#include "harness/measure/region_rows.h"

#include "harness/measure/count_run.h"

#include <string.h>

struct result *trial_region_row(struct trial *trial, const char *region)
{
    struct result *row = region_find(trial->regions, region);
    if (row)
        return row;
    row = benchmark_result(trial->benchmark);
    row->region = g_strdup(region);
    row->variant = g_strdup(trial->result->variant);
    row->engine = g_strdup(trial->result->engine);
    /* The whole is held to the limits, and no part of it is larger. */
    g_tree_remove_all(row->limits);
    g_ptr_array_add(trial->regions, row);
    g_mutex_lock(&trial->side->lock);
    g_ptr_array_add(trial->side->results->rows, row);
    g_mutex_unlock(&trial->side->lock);
    return row;
}

void trial_take_region_samples(struct trial *trial, GPtrArray *timed, unsigned runs)
{
    for (guint i = 0; i < timed->len && !trial->benchmark->function; i++) {
        struct result *samples = timed->pdata[i], *row = trial_region_row(trial, samples->region);
        const struct series *wall = result_series(samples, "wall_ns");
        if (!wall || wall->values->len != runs) {
            result_fail(row, STATUS_FAILED, "this region was not reached in every run");
            continue;
        }
        fields_set_all(row->absent, samples->absent);
        while (samples->samples->len)
            g_ptr_array_add(row->samples, g_ptr_array_steal_index(samples->samples, 0));
    }
}

bool trials_any_row(const struct trial *old, const struct trial *new,
                    bool (*test)(const struct result *old, const struct result *new, const void *data),
                    const void *data)
{
    array_foreach (const struct result *row, new->regions) {
        const struct result *earlier = region_find(old->regions, row->region);
        if (earlier && test(earlier, row, data))
            return true;
    }
    return test(old->result, new->result, data);
}

static bool holds_string(GMappedFile *file, const char *text)
{
    g_autoptr(GString) whole = g_string_append(g_string_append_c(g_string_new(NULL), 0), text);
    return memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), whole->str, whole->len + 1);
}

void trials_check_regions(const struct trial *old, struct trial *new)
{
    g_autoptr(GMappedFile) program =
        old->regions->len && new->program ? g_mapped_file_new(new->program, FALSE, NULL) : NULL;
    for (guint i = 0; program && g_mapped_file_get_length(program) && i < old->regions->len; i++) {
        const char *region = ((struct result *)old->regions->pdata[i])->region;
        if (!region_find(new->regions, region) && holds_string(program, region))
            result_fail(trial_region_row(new, region), STATUS_FAILED, "this region was never reached");
    }
}

static void share_fate(const struct result *whole, struct result *region)
{
    if (whole->status != STATUS_OK)
        result_fail(region, whole->status, whole->error);
    if (region->status != STATUS_OK)
        return;
    region->clock_bound |= whole->clock_bound;
    fields_set(region->hashes, HASH_DEFINITION, fields_get(whole->hashes, HASH_DEFINITION));
    fields_set(region->hashes, HASH_OUTSIDE, fields_get(whole->hashes, HASH_OUTSIDE));
    fields_foreach (node, whole->absent)
        if (fields_get(region->absent, field_key(node)))
            fields_set(region->absent, field_key(node), field_value(node));
    fields_set(region->absent, ALL_COUNTS, fields_get(whole->absent, ALL_COUNTS));
    fields_set(region->absent, ALL_SAMPLES, fields_get(whole->absent, ALL_SAMPLES));
    if (whole->counts->len && !region->counts->len)
        fields_set(region->absent, "Ir", "only the engine tally counts regions");
}

static void require_region(struct trial *trial, char *glob)
{
    array_foreach (struct result *row, trial->regions)
        if (name_selected(row->region, (char *[]){glob, NULL}))
            return;
    bool could_see = trial->timed || (trial_is_counted(trial) && trial->side->settings->simulator->engine->certifies);
    result_fail(trial_region_row(trial, glob), STATUS_FAILED,
                could_see ? "this region was never reached"
                          : "this region was not seen; only the engine tally counts regions");
}

void side_settle_regions(struct side *side)
{
    g_autoptr(GHashTable) trials = g_hash_table_new(NULL, NULL);
    array_foreach (struct trial *trial, side->trials) {
        g_hash_table_insert(trials, trial->result, trial);
        for (guint j = 0; trial_alive(trial) && j < trial->wanted_regions->len; j++)
            require_region(trial, trial->wanted_regions->pdata[j]);
    }

    gsize count;
    g_autofree struct result **rows = (struct result **)g_ptr_array_steal(side->results->rows, &count);
    for (gsize i = 0; i < count; i++) {
        if (rows[i]->region)
            continue;
        g_ptr_array_add(side->results->rows, rows[i]);
        const struct trial *trial = g_hash_table_lookup(trials, rows[i]);
        for (guint j = 0; trial && j < trial->regions->len; j++) {
            share_fate(rows[i], trial->regions->pdata[j]);
            g_ptr_array_add(side->results->rows, trial->regions->pdata[j]);
        }
    }
}
