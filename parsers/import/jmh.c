/* JMH's -rf json. Each measured iteration of each fork is one sample of the time for one operation. */
#include "parsers/import/formats.h"

#include <math.h>
#include <string.h>

bool jmh_recognise(json_t *root)
{
    return json_object_get(json_array_get(root, 0), "primaryMetric");
}

/* The mode is the variant, since one method may run in several. */
static struct result *add_row(json_t *entry, struct rows *rows)
{
    struct result *row = result_new(NULL);
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(entry, "params"), key, value)
        fields_set(row->params, key, json_string_value(value));
    g_autofree char *params = fields_join(row->params, ":");
    row->name = g_strconcat(text_of(entry, "benchmark"), *params ? ":" : "", params, NULL);
    double threads = number_of(entry, "threads");
    row->variant = threads > 1 ? g_strdup_printf("%s, %.0f threads", text_of(entry, "mode"), threads)
                               : g_strdup(text_of(entry, "mode"));
    return rows_add(rows, row);
}

/* Of the mode "sample": pairs of a time and how often it was seen. */
static double mean_of_histogram(json_t *histogram)
{
    double sum = 0, count = 0;
    size_t i;
    json_t *pair;
    json_array_foreach (histogram, i, pair) {
        sum += json_number_value(json_array_get(pair, 0)) * json_number_value(json_array_get(pair, 1));
        count += json_number_value(json_array_get(pair, 1));
    }
    return count > 0 ? sum / count : NAN;
}

static GArray *scores_of(json_t *metric)
{
    GArray *scores = g_array_new(FALSE, FALSE, sizeof(double));
    size_t i, j;
    json_t *fork, *value;
    json_array_foreach (json_object_get(metric, json_object_get(metric, "rawData") ? "rawData" : "rawDataHistogram"), i,
                        fork) {
        json_array_foreach (fork, j, value) {
            double score = json_is_number(value) ? json_number_value(value) : mean_of_histogram(value);
            g_array_append_val(scores, score);
        }
    }
    double overall = number_of(metric, "score");
    if (!scores->len)
        g_array_append_val(scores, overall);
    return scores;
}

static bool read_times(json_t *metric, struct result *row, struct rows *rows, GError **error)
{
    const char *unit = text_of(metric, "scoreUnit");
    g_auto(GStrv) parts = g_strsplit(unit ? unit : "", "/", 2);
    bool is_rate = parts[0] && g_str_equal(parts[0], "ops");
    double nanoseconds = nanoseconds_in(is_rate ? parts[1] : parts[0]);
    if (isnan(nanoseconds))
        return fail(error, ERROR_INPUT, "'%s' has the unknown scoreUnit '%s'", row->name, unit ? unit : "");
    g_autoptr(GArray) scores = scores_of(metric);
    items_foreach (const double, score, scores) {
        double time = !is_rate ? *score * nanoseconds : *score > 0 ? nanoseconds / *score : NAN;
        if (!rows_add_timing(rows, (struct timing){row, .nanoseconds = time}, error))
            return false;
    }
    return true;
}

/* What profilers add, such as gc.alloc.rate.norm. Before version 1.37 their names start with a dot. */
static bool read_secondary(json_t *metrics, struct result *row, GError **error)
{
    const char *name;
    json_t *metric;
    json_object_foreach (metrics, name, metric) {
        g_autoptr(GArray) scores = scores_of(metric);
        items_foreach (const double, score, scores)
            row_add_sample(row, g_str_has_prefix(name, "·") ? name + strlen("·") : name, *score);
        if (!row_check_size(row, error))
            return false;
    }
    return true;
}

bool jmh_read(json_t *root, struct rows *rows, GError **error)
{
    size_t i;
    json_t *entry;
    json_array_foreach (root, i, entry) {
        if (!text_of(entry, "benchmark") || !text_of(entry, "mode"))
            return fail(error, ERROR_INPUT, "entry %zu has no \"benchmark\" or no \"mode\"", i + 1);
        struct result *row = add_row(entry, rows);
        if (!read_times(json_object_get(entry, "primaryMetric"), row, rows, error) ||
            !read_secondary(json_object_get(entry, "secondaryMetrics"), row, error))
            return false;
    }
    return true;
}
