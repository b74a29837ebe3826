/* Google Benchmark's JSON. Each repetition is one sample of the time for one iteration. */
#include "parsers/import/formats.h"

#include <string.h>

static const char *const not_counters[] = {"cpu_time",  "family_index",     "iterations",  "per_family_instance_index",
                                           "real_time", "repetition_index", "repetitions", "threads",
                                           NULL};
static const char *const aggregates[] = {"mean", "median", "stddev", "cv", "BigO", "RMS", NULL};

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

static const char *text_of(json_t *entry, const char *key)
{
    return json_string_value(json_object_get(entry, key));
}

/* Such as "mean"; NULL for a repetition. Old files tell only by the end of the name. */
static const char *aggregate_of(json_t *entry)
{
    const char *type = text_of(entry, "run_type"), *suffix = strrchr(text_of(entry, "name"), '_');
    if (type && strcmp(type, "aggregate") != 0)
        return NULL;
    return suffix && g_strv_contains(aggregates, suffix + 1) ? suffix + 1 : type;
}

static double nanoseconds_in(const char *unit)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double factor = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++, factor *= 1000)
        if (!unit || !strcmp(unit, units[i]))
            return factor;
    return 0;
}

static bool read_values(json_t *entry, struct result *row, GError **error)
{
    static const char *const times[][2] = {{"real_time", "wall_ns"}, {"cpu_time", "cpu_ns"}};
    if (json_is_true(json_object_get(entry, "error_occurred")) || json_is_true(json_object_get(entry, "skipped"))) {
        const char *message =
            text_of(entry, json_object_get(entry, "error_message") ? "error_message" : "skip_message");
        row_mark_failed(row, "it did not run: %s", message ? message : "no reason was given");
        return true;
    }

    double unit = nanoseconds_in(text_of(entry, "time_unit"));
    if (!unit)
        return fail(error, ERROR_INPUT, "'%s' has the unknown time_unit '%s'", row->name, text_of(entry, "time_unit"));
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        json_t *time = json_object_get(entry, times[i][0]);
        if (!json_is_number(time) || !row_add_sample(row, times[i][1], json_number_value(time) * unit))
            return fail(error, ERROR_INPUT, "\"%s\" of '%s' is not a number of 0 or more", times[i][0], row->name);
    }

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

/* Reads the entries of one kind. An aggregate stands in only for a benchmark that has nothing yet. */
static bool read_kind(json_t *entries, const char *aggregate, struct rows *rows, GError **error)
{
    size_t i;
    json_t *entry;
    json_array_foreach (entries, i, entry) {
        const char *name = text_of(entry, "name");
        if (!name)
            return fail(error, ERROR_INPUT, "benchmark %zu has no \"name\"", i + 1);
        if (g_strcmp0(aggregate_of(entry), aggregate))
            continue;
        g_autofree char *own_name = g_strndup(name, strlen(name) - (aggregate ? strlen(aggregate) + 1 : 0));
        struct result *row = rows_add(rows, result_new(own_name));
        if (!(aggregate && row->samples->len) && !read_values(entry, row, error))
            return false;
    }
    return true;
}

bool google_benchmark_read(json_t *root, struct rows *rows, GError **error)
{
    json_t *entries = json_object_get(root, "benchmarks");
    if (!read_kind(entries, NULL, rows, error) || !read_kind(entries, "median", rows, error) ||
        !read_kind(entries, "mean", rows, error))
        return false;
    return rows->results->rows->len || fail(error, ERROR_INPUT, "there are no \"benchmarks\"");
}
