/* Google Benchmark's JSON. Each repetition is one sample of the time for one iteration. */
#include "parsers/import/formats.h"

#include <math.h>
#include <string.h>

static const char *const not_counters[] = {"cpu_time",  "family_index",     "iterations",  "per_family_instance_index",
                                           "real_time", "repetition_index", "repetitions", "threads",
                                           NULL};
static const char *const aggregates[] = {"mean", "median", "stddev", "cv", "BigO", "RMS", NULL};

#define NO_INDEX (-1)

/* The entries of one registered benchmark. Its name need not be unique. */
struct benchmark {
    char *name;
    double family, instance;
    GPtrArray *repetitions; /* json_t */
    json_t *median, *mean;  /* they stand in if there are no repetitions */
    unsigned namesakes;
};

void google_benchmark_mend(char *text)
{
    static const char *const words[] = {"-Infinity", "Infinity", "-NaN", "NaN", "-nan", "nan", "-inf", "inf"};
    for (bool in_string = false; *text; text++) {
        if (in_string && *text == '\\' && text[1])
            text++;
        else if (*text == '"')
            in_string = !in_string;
        for (size_t i = 0; !in_string && strchr("-INin", *text) && i < G_N_ELEMENTS(words); i++) {
            size_t length = strlen(words[i]);
            if (!strncmp(text, words[i], length)) {
                memset(text, ' ', length);
                text[0] = text[1] = '"';
                text++;
            }
        }
    }
}

/* Such as "mean"; NULL for a repetition. Old files tell only by the end of the name. */
static const char *aggregate_of(json_t *entry)
{
    const char *type = text_of(entry, "run_type"), *suffix = strrchr(text_of(entry, "name"), '_');
    if (type && strcmp(type, "aggregate") != 0)
        return NULL;
    return suffix && g_strv_contains(aggregates, suffix + 1) ? suffix + 1 : type;
}

static bool read_values(json_t *entry, struct result *row, struct rows *rows, GError **error)
{
    const char *unit_name = text_of(entry, "time_unit");
    double unit = unit_name ? nanoseconds_in(unit_name) : 1;
    if (isnan(unit))
        return fail(error, ERROR_INPUT, "'%s' has the unknown time_unit '%s'", row->name, unit_name);
    struct timing timing = {row, number_of(entry, "iterations"), number_of(entry, "real_time") * unit};
    if (!rows_add_timing(rows, timing, NULL))
        return fail(error, ERROR_INPUT, "\"real_time\" of '%s' is not a number of 0 or more", row->name);
    if (!row_add_sample(row, "cpu_ns", number_of(entry, "cpu_time") * unit))
        return fail(error, ERROR_INPUT, "\"cpu_time\" of '%s' is not a number of 0 or more", row->name);

    const char *key;
    json_t *value;
    json_object_foreach (entry, key, value) {
        if (json_is_number(value) && !g_strv_contains(not_counters, key))
            row_add_sample(row, key, json_number_value(value));
        if (!row_check_size(row, error))
            return false;
    }
    return true;
}

static const char *reason_in(json_t *entry, const char *key)
{
    const char *message = text_of(entry, key);
    return message && *message ? message : NO_REASON;
}

static bool read_benchmark(const struct benchmark *benchmark, struct rows *rows, GError **error)
{
    struct result *row = rows_add(rows, result_new(benchmark->name));
    json_t *aggregate = benchmark->median ? benchmark->median : benchmark->mean;
    if (!benchmark->repetitions->len)
        g_ptr_array_add(benchmark->repetitions, aggregate);

    const char *skipped = NULL;
    array_foreach (json_t *entry, benchmark->repetitions) {
        if (json_is_true(json_object_get(entry, "error_occurred")))
            row_mark_failed(row, "it did not run: %s", reason_in(entry, "error_message"));
        else if (json_is_true(json_object_get(entry, "skipped")))
            skipped = reason_in(entry, "skip_message");
        else if (!read_values(entry, row, rows, error))
            return false;
    }
    if (skipped)
        row_mark_skipped(row, skipped);
    return true;
}

static void benchmark_free(void *data)
{
    struct benchmark *benchmark = data;
    g_free(benchmark->name);
    g_ptr_array_unref(benchmark->repetitions);
    g_free(benchmark);
}

static double index_of(json_t *entry, const char *key)
{
    json_t *index = json_object_get(entry, key);
    return json_is_number(index) ? json_number_value(index) : NO_INDEX;
}

/* In old files only the order tells: a benchmark's repetitions count up, and its aggregates come last. */
static bool starts_namesake(const struct benchmark *earlier, json_t *entry, const char *aggregate)
{
    if (earlier->family != NO_INDEX)
        return false;
    if (aggregate)
        return g_str_equal(aggregate, "mean") ? earlier->mean : earlier->median;
    return earlier->mean || earlier->median || index_of(entry, "repetition_index") == 0;
}

static bool sort_entries(json_t *entries, GPtrArray *benchmarks, GError **error)
{
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t i;
    json_t *entry;
    json_array_foreach (entries, i, entry) {
        const char *name = text_of(entry, "name");
        if (!name)
            return fail(error, ERROR_INPUT, "benchmark %zu has no \"name\"", i + 1);
        const char *aggregate = aggregate_of(entry);
        if (aggregate && !g_str_equal(aggregate, "mean") && !g_str_equal(aggregate, "median"))
            continue;

        g_autofree char *own_name = g_strndup(name, strlen(name) - (aggregate ? strlen(aggregate) + 1 : 0));
        double family = index_of(entry, "family_index"), instance = index_of(entry, "per_family_instance_index");
        g_autofree char *key = g_strdup_printf("%.0f %.0f %s", family, instance, own_name);
        struct benchmark *benchmark = g_hash_table_lookup(latest, key);
        if (!benchmark || starts_namesake(benchmark, entry, aggregate)) {
            benchmark = g_new(struct benchmark, 1);
            *benchmark =
                (struct benchmark){g_steal_pointer(&own_name), family, instance, .repetitions = g_ptr_array_new()};
            g_ptr_array_add(benchmarks, benchmark);
            g_hash_table_insert(latest, g_steal_pointer(&key), benchmark);
        }
        if (aggregate)
            *(g_str_equal(aggregate, "mean") ? &benchmark->mean : &benchmark->median) = entry;
        else
            g_ptr_array_add(benchmark->repetitions, entry);
    }
    return true;
}

static int compare_registration(const void *a, const void *b)
{
    const struct benchmark *first = *(struct benchmark *const *)a, *second = *(struct benchmark *const *)b;
    if (first->family != second->family)
        return first->family < second->family ? -1 : 1;
    return (first->instance > second->instance) - (first->instance < second->instance);
}

/* Namesakes are numbered among themselves, so that neither other benchmarks nor random interleaving renames them. */
static void number_namesakes(GPtrArray *benchmarks)
{
    g_ptr_array_sort(benchmarks, compare_registration);
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = benchmarks->len; i-- > 0;) {
        struct benchmark *benchmark = benchmarks->pdata[i];
        g_hash_table_replace(firsts, benchmark->name, benchmark);
    }
    array_foreach (struct benchmark *benchmark, benchmarks) {
        struct benchmark *first = g_hash_table_lookup(firsts, benchmark->name);
        while (benchmark != first && g_hash_table_contains(firsts, benchmark->name)) {
            g_free(benchmark->name);
            benchmark->name = g_strdup_printf("%s #%u", first->name, ++first->namesakes + 1);
        }
    }
}

bool google_benchmark_recognise(json_t *root)
{
    return json_object_get(root, "context");
}

bool google_benchmark_read(json_t *root, struct rows *rows, GError **error)
{
    g_autoptr(GPtrArray) benchmarks = g_ptr_array_new_with_free_func(benchmark_free);
    if (!sort_entries(json_object_get(root, "benchmarks"), benchmarks, error))
        return false;
    number_namesakes(benchmarks);
    array_foreach (const struct benchmark *benchmark, benchmarks)
        if (!read_benchmark(benchmark, rows, error))
            return false;
    return benchmarks->len || fail(error, ERROR_INPUT, "there are no \"benchmarks\"");
}
