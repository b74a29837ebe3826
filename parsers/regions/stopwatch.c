/* Reads tally's lines "lap: NUMBER THREAD KIND TIME STACK COUNTS", where COUNTS is a list such as "Ir=9 Dr=2". */
#include "parsers/regions/stopwatch.h"

#include "parsers/regions/regions.h"

#include <string.h>

#define KEY "lap: "

static bool read_lap(char *text, struct lap *lap, GError **error)
{
    gint64 fields[5];
    char *at = text + strlen(KEY);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        fields[i] = g_ascii_strtoll(at, &at, 10);
        if (*at != ' ' || fields[i] < 0)
            return fail(error, ERROR_MEASUREMENT, "tally's output has the malformed line '%s'", text);
    }
    *lap = (struct lap){fields[0], lap->process, fields[1], fields[2], fields[3], fields[4], at};
    return true;
}

struct stopwatch *stopwatch_take(GPtrArray *profiles, GError **error)
{
    g_autoptr(stopwatch) stopwatch = g_new(struct stopwatch, 1);
    *stopwatch = (struct stopwatch){g_array_new(FALSE, FALSE, sizeof(struct lap)),
                                    g_ptr_array_new_with_free_func(g_free), g_ptr_array_ref(profiles)};
    for (guint process = 0; process < profiles->len; process++) {
        GPtrArray *descriptions = ((struct profile *)profiles->pdata[process])->descriptions;
        guint first = stopwatch->lines->len;
        gsize count;
        g_autofree char **lines = (char **)g_ptr_array_steal(descriptions, &count);
        for (gsize i = 0; i < count; i++)
            g_ptr_array_add(g_str_has_prefix(lines[i], KEY) ? stopwatch->lines : descriptions, lines[i]);
        for (guint i = first; i < stopwatch->lines->len; i++) {
            struct lap lap = {.process = process};
            if (!read_lap(stopwatch->lines->pdata[i], &lap, error))
                return NULL;
            g_array_append_val(stopwatch->laps, lap);
        }
    }
    return g_steal_pointer(&stopwatch);
}

void stopwatch_free(struct stopwatch *stopwatch)
{
    g_array_unref(stopwatch->laps);
    g_ptr_array_unref(stopwatch->lines);
    g_ptr_array_unref(stopwatch->profiles);
    g_free(stopwatch);
}

static int compare_openings(const void *a, const void *b)
{
    guint x = ((const struct interval *)a)->open, y = ((const struct interval *)b)->open;
    return (x > y) - (x < y);
}

static void join_overlaps(GArray *intervals)
{
    g_array_sort(intervals, compare_openings);
    struct interval *all = (struct interval *)intervals->data;
    guint kept = 0;
    for (guint i = 0; i < intervals->len; i++) {
        if (kept && all[i].open <= all[kept - 1].close)
            all[kept - 1].close = MAX(all[kept - 1].close, all[i].close);
        else
            all[kept++] = all[i];
    }
    g_array_set_size(intervals, kept);
}

/* Every lap of a run has the same counts in the same order, and so has @sum. */
static bool add_interval(struct result *sum, const char *open, const char *close, GError **error)
{
    for (guint i = 0; *open; i++) {
        size_t length = strcspn(open, "=");
        if (length < 2 || !open[length] || strncmp(open, close, length + 1) != 0)
            return fail(error, ERROR_MEASUREMENT, "tally's output has laps with different counts");
        if (i >= sum->counts->len) {
            g_autofree char *name = g_strndup(open + 1, length - 1);
            result_set_count(sum, name, 0);
        }
        guint64 before = g_ascii_strtoull(open + length + 1, (char **)&open, 10);
        guint64 after = g_ascii_strtoull(close + length + 1, (char **)&close, 10);
        struct count *count = sum->counts->pdata[MIN(i, sum->counts->len - 1)];
        if (after > before && __builtin_add_overflow(count->value, after - before, &count->value))
            return fail(error, ERROR_MEASUREMENT, "the sum of %s does not fit 64 bits", count->name);
        count->min = count->max = count->value;
    }
    return true;
}

struct result *stopwatch_sum(const struct stopwatch *stopwatch, GArray *intervals, GError **error)
{
    join_overlaps(intervals);
    g_autoptr(result) sum = result_new(NULL);
    unsigned process = 0;
    items_foreach (const struct interval, interval, intervals) {
        const struct lap *open = stopwatch_lap(stopwatch, interval->open);
        if (!add_interval(sum, open->counts, stopwatch_lap(stopwatch, interval->close)->counts, error))
            return NULL;
        process = open->process;
    }
    if (!result_count(sum, "allocs")) {
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, stopwatch->profiles->pdata[process]);
        g_autoptr(result) whole = result_new(NULL);
        allocations_of_profiles(one, whole);
        fields_set_all(sum->absent, whole->absent);
    }
    return g_steal_pointer(&sum);
}
