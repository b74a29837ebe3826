#include "parsers/model/results_json.h"

static json_t *integers_to_json(const GArray *values)
{
    json_t *list = values && values->len ? json_array() : NULL;
    for (guint i = 0; list && i < values->len; i++)
        json_array_append_new(list, json_integer(g_array_index(values, int64_t, i)));
    return list;
}

static json_t *spread_to_json(const struct count *count)
{
    json_t *runs = integers_to_json(count->runs);
    return json_pack("{sIsIso*}", "min", (json_int_t)count->min, "max", (json_int_t)count->max, "runs", runs);
}

static void put_counts(json_t *row, const struct result *result)
{
    json_t *counts = json_object(), *spread = json_object(), *draws = json_object();
    array_foreach (const struct count *count, result->counts) {
        json_put(counts, count->name, json_integer(count->value));
        json_put(draws, count->name, integers_to_json(count->draws));
        if (count->min != count->max)
            json_put(spread, count->name, spread_to_json(count));
    }

    json_put(row, "engine", json_from_text(result->engine));
    json_put(row, "stability", json_string(stability_names[result->stability]));
    json_put(row, "causes", json_from_texts(result->causes));
    json_put(row, "reused", result->reused ? json_true() : NULL);
    json_put(row, "clock_bound", result->clock_bound ? json_true() : NULL);
    json_put(row, "per", result->per ? json_integer(result->per) : NULL);
    json_put(row, "count_runs", result->count_runs ? json_integer(result->count_runs) : NULL);
    json_put(row, "counts", counts);
    json_put(row, "spread", spread);
    json_put(row, "draws", draws);
}

static json_t *origin_to_json(const struct series *series)
{
    json_t *batches = json_array();
    items_foreach (const struct batch, batch, series->batches) {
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
        json_object_set_new(samples, series->name, values);
        json_put(origins, series->name, origin_to_json(series));
    }
    json_put(row, "samples", samples);
    json_put(row, "origins", origins);
}

json_t *result_to_json(const struct result *result)
{
    json_t *row = json_object();
    json_put(row, "name", json_from_text(result->name));
    json_put(row, "params", json_from_fields(result->params));
    json_put(row, "variant", json_from_text(result->variant));
    json_put(row, "region", json_from_text(result->region));
    json_put(row, "group", json_from_text(result->group));
    json_put(row, "command", json_from_text(result->command));
    json_put(row, "status", json_string(status_names[result->status]));
    json_put(row, "error", json_from_text(result->error));
    json_put(row, "stderr", json_from_text(result->stderr_tail));
    json_put(row, "backtrace", json_from_text(result->backtrace));
    put_counts(row, result);
    put_samples(row, result);
    json_put(row, "absent", json_from_fields(result->absent));
    json_put(row, "hashes", json_from_fields(result->hashes));
    json_put(row, "thresholds", json_from_fields(result->thresholds));
    json_put(row, "limits", json_from_fields(result->limits));
    json_put(row, "gate", result->gates ? NULL : json_false());
    return row;
}

json_t *results_to_json(const struct results *results)
{
    json_t *machines = json_object(), *rows = json_array();
    GHashTableIter iterator;
    void *id, *machine;
    for (g_hash_table_iter_init(&iterator, results->machines); g_hash_table_iter_next(&iterator, &id, &machine);)
        json_put(machines, id, json_from_fields(machine));
    array_foreach (const struct result *row, results->rows)
        json_array_append_new(rows, result_to_json(row));

    json_t *root = json_pack("{si}", "format", FORMAT_VERSION);
    json_put(root, "label", json_from_text(results->label));
    json_put(root, "created", json_from_text(results->created));
    json_put(root, "commit", json_from_text(results->commit));
    json_put(root, "imported", results->imported ? json_true() : NULL);
    json_put(root, "dirty", results->dirty ? json_true() : NULL);
    json_object_set_new(root, "fingerprint",
                        g_tree_nnodes(results->fingerprint) ? json_from_fields(results->fingerprint) : json_object());
    json_put(root, "build", json_from_fields(results->build));
    json_put(root, "machines", machines);
    json_object_set_new(root, "benchmarks", rows);
    return root;
}
