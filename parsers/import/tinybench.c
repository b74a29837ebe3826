/* The results of tinybench's tasks as JSON, and vitest's reports, which have them by file and group or test. */
#include "parsers/import/formats.h"

#include <math.h>
#include <string.h>

#define MILLISECOND 1e6

static const char *const table_columns[] = {"Latency avg (ns)", "Latency average (ns)", "Average Time (ns)"};

static const char *name_of(json_t *task)
{
    static const char *const keys[] = {"name", "Task name", "Task Name"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (text_of(task, keys[i]))
            return text_of(task, keys[i]);
    return NULL;
}

/* A cell of bench.table() is a number, or a text that starts with one. */
static double table_time(json_t *task)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table_columns); i++) {
        const char *text = text_of(task, table_columns[i]);
        if (json_object_get(task, table_columns[i]))
            return text && g_ascii_isdigit(*text) ? g_ascii_strtod(text, NULL) : number_of(task, table_columns[i]);
    }
    return NAN;
}

/* A sample is a single call, and often shorter than a tick of the clock, so only their mean is taken. */
static bool read_task(json_t *task, const char *name, struct rows *rows, GError **error)
{
    struct result *row = rows_add_numbered(rows, name);
    json_t *result = json_object_get(task, "result") ? json_object_get(task, "result") : task;
    json_t *latency = json_object_get(result, "latency") ? json_object_get(result, "latency") : result;
    json_t *failure = json_object_get(result, json_object_get(result, "Error") ? "Error" : "error");
    double mean = json_object_get(latency, "mean") ? number_of(latency, "mean") * MILLISECOND : table_time(task);
    if (failure && !json_is_null(failure)) {
        const char *message = json_is_string(failure) ? json_string_value(failure) : text_of(failure, "message");
        row_mark_failed(row, "it failed: %s", message ? message : NO_REASON);
    } else if (isnan(mean)) {
        row_mark_failed(row, "it has no result");
    } else {
        return rows_add_timing(rows, (struct timing){row, .nanoseconds = mean}, error);
    }
    return true;
}

bool tinybench_recognise(json_t *root)
{
    json_t *first = json_array_get(root, 0);
    return name_of(first) || json_object_get(first, "totalTime");
}

bool tinybench_read(json_t *root, struct rows *rows, GError **error)
{
    size_t i;
    json_t *task;
    bool any = false;
    json_array_foreach (root, i, task) {
        if (!name_of(task))
            return fail(error, ERROR_INPUT,
                        "task %zu has no \"name\"; save bench.tasks.map(({name, result}) => ({name, result}))", i + 1);
        if (!read_task(task, name_of(task), rows, error))
            return false;
        any |= rows->timings->len || json_object_get(task, "result") || json_object_get(task, "Error");
    }
    return any || fail(error, ERROR_INPUT, "no task has a \"result\"");
}

bool vitest_recognise(json_t *root)
{
    return json_is_array(json_object_get(root, "files"));
}

static bool read_group(json_t *group, struct rows *rows, GError **error)
{
    size_t i;
    json_t *task;
    json_array_foreach (json_object_get(group, "benchmarks"), i, task) {
        if (!text_of(group, "fullName") || !name_of(task))
            return fail(error, ERROR_INPUT, "a group has no \"fullName\", or its benchmark %zu no \"name\"", i + 1);
        g_autofree char *name = g_strconcat(text_of(group, "fullName"), " > ", name_of(task), NULL);
        if (!read_task(task, name, rows, error))
            return false;
    }
    return true;
}

bool vitest_read(json_t *root, struct rows *rows, GError **error)
{
    size_t i, j;
    json_t *file, *group;
    json_array_foreach (json_object_get(root, "files"), i, file)
        json_array_foreach (json_object_get(file, "groups"), j, group)
            if (!read_group(group, rows, error))
                return false;
    return true;
}

bool vitest_tests_recognise(json_t *root)
{
    return json_is_array(json_object_get(root, "testResults"));
}

static void fail_test(struct rows *rows, const char *name, const char *message)
{
    message = message && *message ? message : NO_REASON;
    row_mark_failed(rows_add_numbered(rows, name), "it failed: %.*s", (int)strcspn(message, "\n"), message);
}

static bool read_test(json_t *test, const char *file, struct rows *rows, GError **error)
{
    g_autoptr(GString) path = g_string_new(file);
    size_t i, j;
    json_t *title, *group, *task;
    json_array_foreach (json_object_get(test, "ancestorTitles"), i, title)
        g_string_append_printf(path, " > %s", json_is_string(title) ? json_string_value(title) : "");
    g_string_append_printf(path, " > %s", text_of(test, "title") ? text_of(test, "title") : "");
    json_array_foreach (json_object_get(test, "benchmarks"), i, group) {
        json_array_foreach (json_object_get(group, "tasks"), j, task) {
            if (!name_of(task))
                return fail(error, ERROR_INPUT, "task %zu of '%s' has no \"name\"", j + 1, path->str);
            g_autofree char *name = g_strconcat(path->str, " > ", name_of(task), NULL);
            if (!read_task(task, name, rows, error))
                return false;
        }
    }
    if (!g_strcmp0(text_of(test, "status"), "failed"))
        fail_test(rows, path->str, json_string_value(json_array_get(json_object_get(test, "failureMessages"), 0)));
    else if (!g_strcmp0(text_of(test, "status"), "skipped"))
        row_mark_skipped(rows_add_numbered(rows, path->str), NO_REASON);
    return true;
}

/* Since version 5, benchmarks are parts of tests. A file's path is absolute, so only its name is the same elsewhere. */
bool vitest_tests_read(json_t *root, struct rows *rows, GError **error)
{
    size_t i, j;
    json_t *file, *test;
    json_array_foreach (json_object_get(root, "testResults"), i, file) {
        g_autofree char *name = g_path_get_basename(text_of(file, "name") ? text_of(file, "name") : "");
        if (text_of(file, "message") && *text_of(file, "message"))
            fail_test(rows, name, text_of(file, "message"));
        json_array_foreach (json_object_get(file, "assertionResults"), j, test)
            if (!read_test(test, name, rows, error))
                return false;
    }
    return true;
}
