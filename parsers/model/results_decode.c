#include "parsers/model/results_json.h"

#include "parsers/model/json_rows.h"
#include "parsers/model/limits.h"
#include "parsers/model/spelling.h"
#include "parsers/model/thresholds.h"

/* Each reader below leaves its target alone if the key is missing or null. */

static json_t *member(json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static bool expect(bool holds, const char *key, const char *what, GError **error)
{
    return holds || fail(error, ERROR_INPUT, "\"%s\" must be %s", key, what);
}

static bool read_text(json_t *object, const char *key, char **text, GError **error)
{
    json_t *value = member(object, key);
    if (value)
        *text = g_strdup(json_string_value(value));
    return expect(!value || json_is_string(value), key, "a string", error);
}

static bool read_flag(json_t *object, const char *key, bool *flag, GError **error)
{
    json_t *value = member(object, key);
    if (value)
        *flag = json_is_true(value);
    return expect(!value || json_is_boolean(value), key, "true or false", error);
}

static bool read_whole(json_t *object, const char *key, int64_t limit, int64_t *number, GError **error)
{
    json_t *value = member(object, key);
    if (value)
        *number = json_integer_value(value);
    return expect(!value || (json_is_integer(value) && *number >= 0 && *number <= limit), key,
                  "a whole number, 0 or more", error);
}

static bool read_unsigned(json_t *object, const char *key, unsigned *number, GError **error)
{
    int64_t wide = *number;
    bool valid = read_whole(object, key, G_MAXINT, &wide, error);
    *number = wide;
    return valid;
}

static bool read_choice(json_t *object, const char *key, const char *const *names, unsigned *choice, GError **error)
{
    g_autofree char *word = NULL;
    if (!read_text(object, key, &word, error))
        return false;
    int index = word ? word_choose(key, word, names, error) : (int)*choice;
    *choice = MAX(index, 0);
    return index >= 0;
}

static bool read_fields(json_t *object, const char *key, GTree *fields, GError **error)
{
    return json_to_fields(member(object, key), key, fields, error);
}

static bool check_object(json_t *object, const char *key, GError **error)
{
    json_t *value = member(object, key);
    return expect(!value || json_is_object(value), key, "an object", error);
}

static bool read_runs(json_t *runs, struct count *count, GError **error)
{
    if (json_array_size(runs))
        count->runs = g_array_new(FALSE, FALSE, sizeof(int64_t));
    size_t i;
    json_t *run;
    json_array_foreach (runs, i, run) {
        int64_t value = json_integer_value(run);
        if (!expect(json_is_integer(run) && count->min <= value && value <= count->max, "runs",
                    "whole numbers from \"min\" to \"max\"", error))
            return false;
        g_array_append_val(count->runs, value);
    }
    return expect(!runs || json_is_array(runs), "runs", "a list", error);
}

static bool read_draws(json_t *draws, struct count *count, GError **error)
{
    static const char what[] = "lists of whole numbers, 0 or more";
    size_t i;
    json_t *draw;
    json_array_foreach (draws, i, draw) {
        if (!expect(json_is_integer(draw) && json_integer_value(draw) >= 0, "draws", what, error))
            return false;
        count_add_draw(count, json_integer_value(draw));
    }
    return expect(!draws || json_is_array(draws), "draws", what, error);
}

static bool read_counts(json_t *row, struct result *result, GError **error)
{
    if (!check_object(row, "counts", error) || !check_object(row, "spread", error) ||
        !check_object(row, "draws", error))
        return false;
    json_t *counts = member(row, "counts"), *value;
    const char *name;
    json_object_foreach (counts, name, value) {
        if (json_is_null(value))
            continue;
        int64_t number = 0;
        if (!read_whole(counts, name, INT64_MAX, &number, error))
            return false;
        struct count *count = result_set_count(result, name, number);
        json_t *spread = member(member(row, "spread"), name);
        if (!read_whole(spread, "min", INT64_MAX, &count->min, error) ||
            !read_whole(spread, "max", INT64_MAX, &count->max, error) ||
            !expect(count->min <= number && number <= count->max, name, "inside its spread", error) ||
            !read_runs(member(spread, "runs"), count, error) ||
            !read_draws(member(member(row, "draws"), name), count, error))
            return false;
    }

    size_t i;
    json_array_foreach (member(row, "causes"), i, value) {
        if (!expect(json_is_string(value), "causes", "a list of strings", error))
            return false;
        g_ptr_array_add(result->causes, g_strdup(json_string_value(value)));
    }
    return true;
}

static bool read_series(const char *name, json_t *values, json_t *origin, struct result *result, GError **error)
{
    if (!expect(json_is_array(values), name, "a list of numbers", error))
        return false;

    json_t *batches = member(origin, "batches"), *value;
    struct batch batch = {.size = batches ? 0 : G_MAXUINT};
    struct series *series = NULL;
    size_t i, next_batch = 0;
    json_array_foreach (values, i, value) {
        if (!batch.size) {
            json_t *entry = json_array_get(batches, next_batch++);
            batch = (struct batch){.machine = (char *)json_string_value(member(entry, "machine")),
                                   .pair = (char *)json_string_value(member(entry, "pair"))};
            if (!read_unsigned(entry, "pass", &batch.pass, error) || !read_unsigned(entry, "size", &batch.size, error))
                return false;
        }
        if (!expect(batch.size--, name, "no longer than its batches", error) ||
            !expect(json_is_number(value) && json_number_value(value) >= 0, name, "numbers, 0 or more", error))
            return false;
        series = result_add_sample(result, name, json_number_value(value), &batch);
    }
    if (!series)
        return true;
    if (json_is_number(member(origin, "running")))
        series->running = json_number_value(member(origin, "running"));
    return read_text(origin, "scope", &series->scope, error);
}

static bool read_samples(json_t *row, struct result *result, GError **error)
{
    if (!check_object(row, "samples", error))
        return false;
    const char *name;
    json_t *values;
    json_object_foreach (member(row, "samples"), name, values)
        if (!read_series(name, values, member(member(row, "origins"), name), result, error))
            return false;
    return true;
}

static bool read_by_metric(json_t *row, const char *key, metric_setter *set, GTree *fields, GError **error)
{
    g_autoptr(GTree) typed = fields_new();
    if (!read_fields(row, key, typed, error))
        return false;
    fields_foreach (node, typed)
        if (!set(fields, field_key(node), field_value(node), error))
            return false;
    return true;
}

static bool read_row(json_t *row, struct result *result, GError **error)
{
    return read_fields(row, "params", result->params, error) && read_text(row, "variant", &result->variant, error) &&
           read_text(row, "region", &result->region, error) && read_text(row, "group", &result->group, error) &&
           read_text(row, "command", &result->command, error) &&
           read_choice(row, "status", status_names, &result->status, error) &&
           read_text(row, "error", &result->error, error) && read_text(row, "stderr", &result->stderr_tail, error) &&
           read_text(row, "backtrace", &result->backtrace, error) && read_text(row, "engine", &result->engine, error) &&
           read_choice(row, "stability", stability_names, &result->stability, error) &&
           read_flag(row, "reused", &result->reused, error) &&
           read_flag(row, "clock_bound", &result->clock_bound, error) &&
           read_unsigned(row, "per", &result->per, error) &&
           read_unsigned(row, "count_runs", &result->count_runs, error) && read_counts(row, result, error) &&
           read_samples(row, result, error) && read_fields(row, "absent", result->absent, error) &&
           read_fields(row, "hashes", result->hashes, error) &&
           read_by_metric(row, "thresholds", thresholds_restore, result->thresholds, error) &&
           read_by_metric(row, "limits", limits_set, result->limits, error) &&
           read_flag(row, "gate", &result->gates, error);
}

struct result *result_from_json(json_t *row, GError **error)
{
    const char *name = json_string_value(member(row, "name"));
    if (!name) {
        fail(error, ERROR_INPUT, "a benchmark has no \"name\"");
        return NULL;
    }
    g_autoptr(result) result = result_new(name);
    if (!read_row(row, result, error)) {
        g_prefix_error(error, "benchmark '%s': ", name);
        return NULL;
    }
    return g_steal_pointer(&result);
}

static bool read_machines(json_t *root, struct results *results, GError **error)
{
    const char *id;
    json_t *fields;
    json_object_foreach (member(root, "machines"), id, fields) {
        GTree *machine = fields_new();
        g_hash_table_insert(results->machines, g_strdup(id), machine);
        if (!json_to_fields(fields, id, machine, error))
            return false;
    }
    return check_object(root, "machines", error);
}

static bool read_rows(json_t *root, struct results *results, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *rows = member(root, "benchmarks");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        g_autoptr(json_t) row = json_take_row(rows, i, error);
        struct result *result = row ? result_from_json(row, error) : NULL;
        if (!result)
            return false;
        g_ptr_array_add(results->rows, result);
        if (!g_hash_table_add(seen, result_key(result)))
            return fail(error, ERROR_INPUT, "benchmark '%s' is listed twice", result->name);
    }
    return expect(json_is_array(rows), "benchmarks", "a list", error);
}

struct results *results_from_json(json_t *root, GError **error)
{
    if (member(root, "verdict")) {
        fail(error, ERROR_INPUT, "this is a comparison, not the results of one side; 'benchgrind report' shows it");
        return NULL;
    }
    g_autoptr(results) results = results_new();
    if (json_check_format(root, error) && read_text(root, "label", &results->label, error) &&
        read_text(root, "created", &results->created, error) && read_text(root, "commit", &results->commit, error) &&
        read_flag(root, "imported", &results->imported, error) && read_flag(root, "dirty", &results->dirty, error) &&
        read_fields(root, "fingerprint", results->fingerprint, error) &&
        read_fields(root, "build", results->build, error) && read_machines(root, results, error) &&
        read_rows(root, results, error))
        return g_steal_pointer(&results);
    return NULL;
}
