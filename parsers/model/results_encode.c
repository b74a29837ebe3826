#include "parsers/model/results_json.h"

static json_t *unless_empty(json_t *container)
{
    if (json_object_size(container) || json_array_size(container))
        return container;
    json_decref(container);
    return NULL;
}

/* A NULL @value leaves the key out. */
static void put(json_t *object, const char *key, json_t *value)
{
    if (value)
        json_object_set_new(object, key, value);
}

static json_t *spread_to_json(const struct count *count)
{
    json_t *runs = json_array();
    for (guint i = 0; count->runs && i < count->runs->len; i++)
        json_array_append_new(runs, json_integer(g_array_index(count->runs, int64_t, i)));
    return json_pack("{sIsIso*}", "min", (json_int_t)count->min, "max", (json_int_t)count->max, "runs",
                     unless_empty(runs));
}

static void put_counts(json_t *row, const struct result *result)
{
    json_t *counts = json_object(), *spread = json_object(), *causes = json_array();
    array_foreach (const struct count *count, result->counts) {
        put(counts, count->name, json_integer(count->value));
        if (count->min != count->max)
            put(spread, count->name, spread_to_json(count));
    }
    for (guint i = 0; i < result->causes->len; i++)
        json_array_append_new(causes, json_from_text(result->causes->pdata[i]));

    put(row, "engine", json_from_text(result->engine));
    put(row, "stability", json_string(stability_names[result->stability]));
    put(row, "causes", unless_empty(causes));
    put(row, "clock_bound", result->clock_bound ? json_true() : NULL);
    put(row, "count_runs", result->count_runs ? json_integer(result->count_runs) : NULL);
    put(row, "counts", unless_empty(counts));
    put(row, "spread", unless_empty(spread));
}

static json_t *origin_to_json(const struct series *series)
{
    json_t *batches = json_array();
    for (guint i = 0; i < series->batches->len; i++) {
        const struct batch *batch = &g_array_index(series->batches, struct batch, i);
        json_array_append_new(batches,
                              json_pack("{so*so*sisi}", "machine", json_from_text(batch->machine), "pair",
                                        json_from_text(batch->pair), "pass", batch->pass, "size", batch->size));
    }
    return json_pack("{soso*so*}", "batches", batches, "scope", json_from_text(series->scope), "running",
                     series->running < 1 ? json_real(series->running) : NULL);
}

static void put_samples(json_t *row, const struct result *result)
{
    json_t *samples = json_object(), *origins = json_object();
    array_foreach (const struct series *series, result->samples) {
        json_t *values = json_array();
        for (guint j = 0; j < series->values->len; j++)
            json_array_append_new(values, json_from_number(g_array_index(series->values, double, j)));
        put(samples, series->name, values);
        put(origins, series->name, origin_to_json(series));
    }
    put(row, "samples", unless_empty(samples));
    put(row, "origins", unless_empty(origins));
}

json_t *result_to_json(const struct result *result)
{
    json_t *row = json_object();
    put(row, "name", json_from_text(result->name));
    put(row, "params", json_from_fields(result->params));
    put(row, "variant", json_from_text(result->variant));
    put(row, "region", json_from_text(result->region));
    put(row, "command", json_from_text(result->command));
    put(row, "status", json_string(status_names[result->status]));
    put(row, "error", json_from_text(result->error));
    put(row, "stderr", json_from_text(result->stderr_tail));
    put(row, "backtrace", json_from_text(result->backtrace));
    put_counts(row, result);
    put_samples(row, result);
    put(row, "absent", json_from_fields(result->absent));
    put(row, "hashes", json_from_fields(result->hashes));
    put(row, "thresholds", json_from_fields(result->thresholds));
    put(row, "gate", result->gates ? NULL : json_false());
    return row;
}

json_t *results_to_json(const struct results *results)
{
    json_t *machines = json_object(), *rows = json_array();
    GHashTableIter iterator;
    void *id, *machine;
    for (g_hash_table_iter_init(&iterator, results->machines); g_hash_table_iter_next(&iterator, &id, &machine);)
        put(machines, id, json_from_fields(machine));
    for (guint i = 0; i < results->rows->len; i++)
        json_array_append_new(rows, result_to_json(results->rows->pdata[i]));

    json_t *root = json_pack("{si}", "format", FORMAT_VERSION);
    put(root, "label", json_from_text(results->label));
    put(root, "created", json_from_text(results->created));
    put(root, "commit", json_from_text(results->commit));
    put(root, "imported", results->imported ? json_true() : NULL);
    put(root, "dirty", results->dirty ? json_true() : NULL);
    put(root, "fingerprint",
        g_tree_nnodes(results->fingerprint) ? json_from_fields(results->fingerprint) : json_object());
    put(root, "build", json_from_fields(results->build));
    put(root, "machines", unless_empty(machines));
    put(root, "benchmarks", rows);
    return root;
}
