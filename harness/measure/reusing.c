#include "harness/measure/reusing.h"

#include "harness/measure/programs.h"
#include "harness/measure/region_rows.h"
#include "parsers/model/digest.h"
#include "parsers/model/metric.h"

static bool holds(const struct manifest *manifest, void *data)
{
    struct trial *trial = data;
    return trial->side->executor->holds(trial, manifest);
}

/* The row keeps its own name and thresholds. */
static void take_counts(struct result *row, const struct result *stored)
{
    result_rescale(row, stored->per);
    array_foreach (const struct count *count, stored->counts)
        result_set_count(row, count->name, count->value);
    fields_foreach (node, stored->absent) {
        const struct metric *metric = metric_find(field_key(node));
        if (metric && metric->kind == METRIC_COUNT)
            fields_set(row->absent, field_key(node), field_value(node));
    }
    fields_set(row->hashes, HASH_OUTPUT, fields_get(stored->hashes, HASH_OUTPUT));
    g_free(row->engine);
    row->engine = g_strdup(stored->engine);
    row->stability = STABILITY_EXACT;
    row->count_runs = stored->count_runs;
    row->reused = true;
}

static char *key_of(const struct trial *trial, const char *purpose)
{
    g_autofree char *key = trial->side->executor->key(trial), *both = g_strconcat(key, purpose, NULL);
    return purpose ? strong_digest_of(both, strlen(both)) : g_steal_pointer(&key);
}

GPtrArray *trial_recall_rows(struct trial *trial, const char *purpose)
{
    const struct memory *memory = trial->side->settings->memory;
    if (!memory || trial->world != WORLD_PINNED || !trial->side->settings->simulator->engine->certifies)
        return NULL;
    g_autofree char *key = key_of(trial, purpose);
    return memory->recall(memory, key, holds, trial);
}

bool trial_recall(struct trial *trial, const char *purpose)
{
    g_autoptr(GPtrArray) rows = trial_recall_rows(trial, purpose);
    array_foreach (const struct result *stored, rows)
        take_counts(stored->region ? trial_region_row(trial, stored->region) : trial->result, stored);
    if (!rows)
        return false;
    g_autofree char *key = key_of(trial, purpose);
    trial->result->manifest = manifest_ref(region_find(rows, NULL)->manifest);
    fields_set(trial->result->hashes, HASH_KEY, key);
    return true;
}

void trial_remember_rows(const struct trial *trial, const GPtrArray *rows, const char *purpose)
{
    const struct memory *memory = trial->side->settings->memory;
    struct result *whole = rows->pdata[0];
    array_foreach (const struct result *row, rows)
        if (row->status != STATUS_OK || row->stability != STABILITY_EXACT || row->clock_bound)
            return;
    if (!whole->manifest || whole->manifest->is_partial)
        return;
    g_autofree char *key = key_of(trial, purpose);
    fields_set(whole->hashes, HASH_KEY, key);
    if (memory)
        memory->keep(memory, rows);
}

void trial_remember(struct trial *trial, const char *purpose)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_add(rows, trial->result);
    g_ptr_array_extend(rows, trial->regions, NULL, NULL);
    programs_identify(trial);
    trial_remember_rows(trial, rows, purpose);
}
