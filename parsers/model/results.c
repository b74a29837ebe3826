#include "parsers/model/results.h"

#include <math.h>

#include "parsers/model/metric.h"

#include <string.h>

const char *const status_names[] = {"ok", "failed", "timeout", "skipped", NULL};
const char *const stability_names[] = {"unchecked", "exact", "varies", NULL};

static void count_free(void *data)
{
    struct count *count = data;
    g_clear_pointer(&count->runs, g_array_unref);
    g_clear_pointer(&count->draws, g_array_unref);
    g_free(count);
}

static void batch_clear(void *data)
{
    struct batch *batch = data;
    g_free(batch->machine);
    g_free(batch->pair);
}

static void series_free(void *data)
{
    struct series *series = data;
    g_free(series->name);
    g_array_unref(series->values);
    g_array_unref(series->batches);
    g_free(series->scope);
    g_free(series);
}

struct result *result_new(const char *name)
{
    struct result *result = g_new(struct result, 1);
    *result = (struct result){
        .name = g_strdup(name),
        .params = fields_new(),
        .causes = g_ptr_array_new_with_free_func(g_free),
        .counts = g_ptr_array_new_with_free_func(count_free),
        .samples = g_ptr_array_new_with_free_func(series_free),
        .absent = fields_new(),
        .hashes = fields_new(),
        .thresholds = fields_new(),
        .limits = fields_new(),
        .gates = true,
    };
    return result;
}

void result_free(struct result *result)
{
    if (!result)
        return;
    g_free(result->name);
    g_tree_unref(result->params);
    g_free(result->variant);
    g_free(result->region);
    g_free(result->group);
    g_free(result->command);
    g_free(result->error);
    g_free(result->stderr_tail);
    g_free(result->backtrace);
    manifest_unref(result->manifest);
    g_free(result->engine);
    g_ptr_array_unref(result->causes);
    g_ptr_array_unref(result->counts);
    g_ptr_array_unref(result->samples);
    g_tree_unref(result->absent);
    g_tree_unref(result->hashes);
    g_tree_unref(result->thresholds);
    g_tree_unref(result->limits);
    g_free(result);
}

char *result_key(const struct result *result)
{
    g_autofree char *params = fields_join(result->params, "\x1e");
    return g_strjoin("\x1f", result->name, params, result->variant ? result->variant : "",
                     result->region ? result->region : "", NULL);
}

char *result_title(const struct result *result)
{
    GString *title = g_string_new(result->name);
    if (result->region)
        g_string_append_printf(title, "/%s", result->region);
    if (result->variant)
        g_string_append_printf(title, " [%s]", result->variant);
    return g_string_free(title, FALSE);
}

bool metric_is_total(const char *metric)
{
    return !g_strv_contains((const char *[]){"size_bytes", "max_rss_bytes", "peak_bytes", NULL}, metric);
}

const char *result_origin(const struct result *result)
{
    return result->group ? result->group : result->name;
}

static void scale_total(int64_t *total, long double factor)
{
    *total = llroundl(fminl((long double)*total * factor, (long double)INT64_MAX));
}

void result_rescale(struct result *result, unsigned per)
{
    long double factor = result->per && per ? (long double)per / result->per : 1;
    result->per = per;
    array_foreach (struct count *count, result->counts) {
        if (!metric_is_total(count->name))
            continue;
        scale_total(&count->value, factor);
        scale_total(&count->min, factor);
        scale_total(&count->max, factor);
        for (guint i = 0; count->runs && i < count->runs->len; i++)
            scale_total(&g_array_index(count->runs, int64_t, i), factor);
        for (guint i = 0; i < count_draws(count); i++)
            scale_total(&g_array_index(count->draws, int64_t, i), factor);
    }
    array_foreach (struct series *series, result->samples)
        for (guint i = 0; i < series->values->len && metric_is_total(series->name); i++)
            g_array_index(series->values, double, i) *= (double)factor;
}

struct result *result_scaled_like(const struct result *result, const struct result *model)
{
    struct result *scaled = result_copy(result);
    result_rescale(scaled, model->per);
    return scaled;
}

void result_fail(struct result *result, enum status status, const char *message)
{
    result->status = status;
    g_free(result->error);
    result->error = g_strdup(message);
    result->stability = STABILITY_UNCHECKED;
    result->count_runs = 0;
    result->reused = false;
    g_ptr_array_set_size(result->causes, 0);
    g_ptr_array_set_size(result->counts, 0);
    g_ptr_array_set_size(result->samples, 0);
    g_tree_remove_all(result->absent);
    fields_set(result->hashes, HASH_OUTPUT, NULL);
}

void result_reset(struct result *result)
{
    result_fail(result, STATUS_OK, NULL);
    g_clear_pointer(&result->stderr_tail, g_free);
    g_clear_pointer(&result->backtrace, g_free);
    result->clock_bound = result->reused = false;
    g_clear_pointer(&result->manifest, manifest_unref);
    fields_set(result->hashes, HASH_KEY, NULL);
}

void result_add_cause(struct result *result, const char *cause)
{
    result->stability = STABILITY_VARIES;
    if (!g_ptr_array_find_with_equal_func(result->causes, cause, g_str_equal, NULL))
        g_ptr_array_add(result->causes, g_strdup(cause));
}

struct count *result_count(const struct result *result, const char *name)
{
    /* Most callers have the interned name. */
    array_foreach (struct count *count, result->counts)
        if (count->name == name)
            return count;
    array_foreach (struct count *count, result->counts)
        if (count->name[0] == name[0] && !strcmp(count->name, name))
            return count;
    return NULL;
}

struct count *result_set_count(struct result *result, const char *name, int64_t value)
{
    struct count *count = result_count(result, name);
    if (!count) {
        count = g_new0(struct count, 1);
        count->name = g_intern_string(name);
        g_ptr_array_add(result->counts, count);
    }
    count->value = count->min = count->max = value;
    g_clear_pointer(&count->runs, g_array_unref);
    g_clear_pointer(&count->draws, g_array_unref);
    return count;
}

unsigned count_draws(const struct count *count)
{
    return count->draws ? count->draws->len : 0;
}

void count_add_draw(struct count *count, int64_t value)
{
    if (!count->draws)
        count->draws = g_array_new(FALSE, FALSE, sizeof value);
    g_array_append_val(count->draws, value);
}

void result_estimate_cycles(struct result *result)
{
    int64_t cycles = 0;
    if (result_count(result, "est_cycles"))
        return;
    for (size_t i = 0; i < metric_count; i++) {
        if (!metrics[i].cycle_weight)
            continue;
        const struct count *count = result_count(result, metrics[i].name);
        int64_t share;
        if (!count || __builtin_mul_overflow(count->value, metrics[i].cycle_weight, &share) ||
            __builtin_add_overflow(cycles, share, &cycles))
            return;
    }
    result_set_count(result, "est_cycles", cycles);
}

struct series *result_series(const struct result *result, const char *name)
{
    array_foreach (struct series *series, result->samples)
        if (!strcmp(series->name, name))
            return series;
    return NULL;
}

static struct series *add_series(struct result *result, const char *name)
{
    struct series *series = g_new(struct series, 1);
    *series = (struct series){
        .name = g_strdup(name),
        .values = g_array_new(FALSE, FALSE, sizeof(double)),
        .batches = g_array_new(FALSE, FALSE, sizeof(struct batch)),
        .running = 1,
    };
    g_array_set_clear_func(series->batches, batch_clear);
    g_ptr_array_add(result->samples, series);
    return series;
}

struct series *result_add_sample(struct result *result, const char *name, double value, const struct batch *origin)
{
    struct series *series = result_series(result, name);
    if (!series)
        series = add_series(result, name);
    g_array_append_val(series->values, value);

    GArray *batches = series->batches;
    struct batch *last = batches->len ? &g_array_index(batches, struct batch, batches->len - 1) : NULL;
    if (last && last->pass == origin->pass && !g_strcmp0(last->machine, origin->machine) &&
        !g_strcmp0(last->pair, origin->pair)) {
        last->size++;
    } else {
        struct batch batch = {g_strdup(origin->machine), g_strdup(origin->pair), origin->pass, 1};
        g_array_append_val(batches, batch);
    }
    return series;
}

struct results *results_new(void)
{
    struct results *results = g_new(struct results, 1);
    *results = (struct results){
        .fingerprint = fields_new(),
        .build = fields_new(),
        .machines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_tree_unref),
        .rows = g_ptr_array_new_with_free_func((GDestroyNotify)result_free),
    };
    return results;
}

void results_free(struct results *results)
{
    if (!results)
        return;
    g_free(results->label);
    g_free(results->created);
    g_free(results->commit);
    g_tree_unref(results->fingerprint);
    g_tree_unref(results->build);
    g_hash_table_unref(results->machines);
    g_ptr_array_unref(results->rows);
    g_free(results);
}

static void copy_series(struct result *result, const struct series *from)
{
    struct series *series = add_series(result, from->name);
    g_array_append_vals(series->values, from->values->data, from->values->len);
    for (guint i = 0; i < from->batches->len; i++) {
        struct batch batch = g_array_index(from->batches, struct batch, i);
        batch.machine = g_strdup(batch.machine);
        batch.pair = g_strdup(batch.pair);
        g_array_append_val(series->batches, batch);
    }
    series->scope = g_strdup(from->scope);
    series->running = from->running;
}

struct result *result_copy(const struct result *from)
{
    struct result *copy = g_memdup2(from, sizeof *from);
    char **texts[] = {&copy->name,        &copy->variant,   &copy->region, &copy->command, &copy->error,
                      &copy->stderr_tail, &copy->backtrace, &copy->engine, &copy->group};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(*texts[i]);
    GTree **maps[] = {&copy->params, &copy->absent, &copy->hashes, &copy->thresholds, &copy->limits};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        *maps[i] = fields_copy(*maps[i]);

    manifest_ref(copy->manifest);
    copy->causes = g_ptr_array_new_with_free_func(g_free);
    array_foreach (const char *cause, from->causes)
        g_ptr_array_add(copy->causes, g_strdup(cause));
    copy->counts = g_ptr_array_new_with_free_func(count_free);
    array_foreach (const struct count *count, from->counts) {
        struct count own = {count->name,
                            count->value,
                            count->min,
                            count->max,
                            count->runs ? g_array_copy(count->runs) : NULL,
                            count->draws ? g_array_copy(count->draws) : NULL};
        g_ptr_array_add(copy->counts, g_memdup2(&own, sizeof own));
    }
    copy->samples = g_ptr_array_new_with_free_func(series_free);
    array_foreach (const struct series *series, from->samples)
        copy_series(copy, series);
    return copy;
}

struct results *results_copy(const struct results *from)
{
    struct results *copy = results_new();
    copy->label = g_strdup(from->label);
    copy->created = g_strdup(from->created);
    copy->commit = g_strdup(from->commit);
    copy->dirty = from->dirty;
    copy->imported = from->imported;
    fields_set_all(copy->fingerprint, from->fingerprint);
    fields_set_all(copy->build, from->build);
    GHashTableIter machines;
    void *id, *fields;
    for (g_hash_table_iter_init(&machines, from->machines); g_hash_table_iter_next(&machines, &id, &fields);)
        g_hash_table_insert(copy->machines, g_strdup(id), fields_copy(fields));
    array_foreach (const struct result *row, from->rows)
        g_ptr_array_add(copy->rows, result_copy(row));
    return copy;
}

GHashTable *results_index(const struct results *results)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    array_foreach (struct result *row, results->rows)
        g_hash_table_insert(index, result_key(row), row);
    return index;
}
