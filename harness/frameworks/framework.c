#include "harness/frameworks/framework.h"

#include "parsers/import/import.h"

#include <math.h>

static const struct framework *const frameworks[] = {
    &criterion_framework, &google_benchmark_framework, &libtest_framework, &catch2_framework,
    &go_framework,        &pytest_framework,           &vitest_framework,  &tinybench_framework,
};

const struct framework *framework_find(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++)
        if (g_str_equal(frameworks[i]->name, name))
            return frameworks[i];
    fail(error, ERROR_MEASUREMENT, "benchmarks of %s cannot be run; 'benchgrind import' reads their results", name);
    return NULL;
}

static void append_word(GString *script, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(script, " %s", quoted);
}

void frameworks_extend_build(struct suite *suite)
{
    g_autoptr(GString) script = g_string_new(NULL);
    array_foreach (const struct benchmark *benchmark, suite->benchmarks) {
        const struct framework *framework = benchmark->framework ? framework_find(benchmark->framework, NULL) : NULL;
        g_auto(GStrv) command = framework && framework->prebuild ? framework->prebuild(benchmark->arguments) : NULL;
        if (!command)
            continue;
        g_string_append(script, "env -C \"$benchgrind_start\" env -C");
        append_word(script, benchmark->directory ? benchmark->directory : ".");
        fields_foreach (node, benchmark->variables) {
            g_autofree char *assignment = g_strconcat(field_key(node), "=", field_value(node), NULL);
            append_word(script, assignment);
        }
        for (char **word = command; *word; word++)
            append_word(script, *word);
        /* build() meets the same failure, and fails that benchmark alone. */
        g_string_append(script, " || true\n");
    }
    if (!script->len)
        return;
    /* On the same line, so that errors name the user's lines rightly. */
    g_autofree char *own = suite->build;
    suite->build = g_strconcat("benchgrind_start=$PWD; ", own ? own : "", "\n", script->str, NULL);
}

struct program *compilation_add(struct compilation *compilation, const char *name, char **arguments,
                                const char *directory)
{
    struct program *program = g_new(struct program, 1);
    *program = (struct program){g_strdup(name), g_strdupv(arguments), g_strdup(directory), fields_new()};
    g_ptr_array_add(compilation->programs, program);
    return program;
}

void program_free(struct program *program)
{
    g_free(program->name);
    g_strfreev(program->arguments);
    g_free(program->directory);
    g_tree_unref(program->variables);
    g_free(program);
}

char *program_row(const struct program *program, const char *name)
{
    return program->name ? g_strconcat(program->name, "/", name, NULL) : g_strdup(name);
}

struct bench_case *cases_add(GPtrArray *cases, const struct program *program, const char *name, const char *selector)
{
    struct bench_case *added = g_new(struct bench_case, 1);
    *added = (struct bench_case){.program = program,
                                 .name = g_strdup(name),
                                 .selector = g_strdup(selector ? selector : name),
                                 .row = program_row(program, name)};
    g_ptr_array_add(cases, added);
    return added;
}

void bench_case_free(struct bench_case *bench_case)
{
    g_free(bench_case->name);
    g_free(bench_case->selector);
    g_free(bench_case->row);
    g_free(bench_case->message);
    g_free(bench_case);
}

void attempt_fail(struct attempt *attempt, enum status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(attempt->message);
    attempt->message = message;
    attempt->status = status;
}

static double last_sample(const struct result *row, const char *metric)
{
    const struct series *series = result_series(row, metric);
    return series && series->values->len ? g_array_index(series->values, double, series->values->len - 1) : NAN;
}

void attempt_take_row(struct attempt *attempt, const struct result *row, const GArray *timings)
{
    if (row->status != STATUS_OK) {
        attempt_fail(attempt, row->status, "%s", row->error);
        return;
    }
    items_foreach (const struct timing, timing, timings)
        if (timing->row == row)
            attempt->iterations = (guint64)timing->iterations;
    attempt->wall_ns = last_sample(row, "wall_ns");
    attempt->cpu_ns = last_sample(row, "cpu_ns");
}

char *pattern_quote(const char *text)
{
    GString *pattern = g_string_new(NULL);
    for (; *text; text++)
        g_string_append_c(strchr("\\.+*?()|[{^$", *text) ? g_string_append_c(pattern, '\\') : pattern, *text);
    return g_string_free(pattern, FALSE);
}
