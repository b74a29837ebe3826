#include "parsers/import/rows.h"

#include <math.h>

struct rows rows_start(const char *path)
{
    struct results *results = results_new();
    results->imported = true;
    return (struct rows){
        .results = results,
        .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .folder = g_path_get_dirname(path),
        .file = g_path_get_basename(path),
        .mentions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .timings = g_array_new(FALSE, FALSE, sizeof(struct timing)),
    };
}

void rows_clear(struct rows *rows)
{
    results_free(rows->results);
    g_hash_table_unref(rows->by_key);
    g_free(rows->folder);
    g_free(rows->file);
    g_hash_table_unref(rows->mentions);
    g_array_unref(rows->timings);
}

struct result *rows_add(struct rows *rows, struct result *row)
{
    g_autofree char *key = result_key(row);
    struct result *earlier = g_hash_table_lookup(rows->by_key, key);
    if (earlier) {
        result_free(row);
        return earlier;
    }
    g_hash_table_insert(rows->by_key, g_steal_pointer(&key), row);
    g_ptr_array_add(rows->results->rows, row);
    return row;
}

struct result *rows_add_numbered(struct rows *rows, const char *name)
{
    unsigned *mentions = g_hash_table_lookup(rows->mentions, name);
    if (!mentions)
        g_hash_table_insert(rows->mentions, g_strdup(name), mentions = g_new0(unsigned, 1));
    g_autofree char *numbered = ++*mentions > 1 ? g_strdup_printf("%s #%u", name, *mentions) : NULL;
    return rows_add(rows, result_new(numbered ? numbered : name));
}

void rows_start_run(struct rows *rows)
{
    g_hash_table_remove_all(rows->mentions);
}

bool rows_add_timing(struct rows *rows, struct timing timing, GError **error)
{
    if (timing.row->status == STATUS_SKIPPED)
        row_mark_failed(timing.row, "some of its runs were skipped");
    if (!row_add_sample(timing.row, "wall_ns", timing.nanoseconds))
        return fail(error, ERROR_INPUT, "a time of '%s' is not a number of 0 or more in a known unit",
                    timing.row->name);
    timing.iterations = timing.iterations > 0 ? timing.iterations : 0;
    g_array_append_val(rows->timings, timing);
    return true;
}

struct result *rows_of_command(struct rows *rows, const char *command)
{
    bool named = command && *command;
    struct result *row = result_new(named ? command : rows->file);
    row->command = named ? g_strdup(command) : NULL;
    return rows_add(rows, row);
}

struct series *row_add_sample(struct result *row, const char *metric, double value)
{
    if (!isfinite(value) || value < 0)
        return NULL;
    fields_set(row->absent, metric, NULL);
    return result_add_sample(row, metric, value, &(struct batch){0});
}

void row_mark_failed(struct result *row, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(row->error);
    row->error = g_strdup_vprintf(format, arguments);
    row->status = STATUS_FAILED;
    va_end(arguments);
}

void row_mark_skipped(struct result *row, const char *reason)
{
    if (row->status != STATUS_OK)
        return;
    if (row->samples->len || row->counts->len)
        row_mark_failed(row, "some of its runs were skipped: %s", reason);
    else
        result_fail(row, STATUS_SKIPPED, reason);
}

bool row_check_size(const struct result *row, GError **error)
{
    return row->counts->len + row->samples->len <= MAX_METRICS ||
           fail(error, ERROR_INPUT, "'%s' has more metrics than the limit of %d", row->name, MAX_METRICS);
}
