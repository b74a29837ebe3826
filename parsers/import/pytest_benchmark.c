/* pytest-benchmark's --benchmark-json and --benchmark-save. Each round is a sample, or else their median is one. */
#include "parsers/import/formats.h"

#include <math.h>

#define SECOND 1e9

bool pytest_benchmark_recognise(json_t *root)
{
    return json_object_get(root, "machine_info") && json_object_get(root, "benchmarks");
}

static bool read_stats(json_t *stats, struct result *row, struct rows *rows, GError **error)
{
    double iterations = number_of(stats, "iterations");
    size_t i;
    json_t *rounds = json_object_get(stats, "data"), *round;
    json_array_foreach (rounds, i, round) {
        double time = json_is_number(round) ? json_number_value(round) * SECOND : NAN;
        if (!rows_add_timing(rows, (struct timing){row, iterations, time}, error))
            return false;
    }
    struct timing median = {row, iterations, number_of(stats, "median") * SECOND};
    return json_array_size(rounds) || rows_add_timing(rows, median, error);
}

bool pytest_benchmark_read(json_t *root, struct rows *rows, GError **error)
{
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(root, "benchmarks"), i, entry) {
        const char *name = text_of(entry, "fullname");
        if (!name)
            return fail(error, ERROR_INPUT, "benchmark %zu has no \"fullname\"", i + 1);
        if (!read_stats(json_object_get(entry, "stats"), rows_add_numbered(rows, name), rows, error))
            return false;
    }
    return true;
}
