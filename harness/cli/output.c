#include "harness/cli/output.h"

#include "compare/report/table.h"
#include "harness/cli/options.h"
#include "harness/cli/sink.h"
#include "parsers/model/metric.h"

#include <string.h>
#include <unistd.h>

struct target {
    const char *path; /* NULL for stdout */
    const struct format *format;
};

struct output {
    GArray *targets;
    struct report_options view;
};

DEFINE_AUTOPTR(output)

bool output_wants_colour(void)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb");
}

bool output_check_path(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(error, ERROR_INPUT, "cannot write %s: it is a folder", path);
    g_autofree char *file = sink_file(path), *folder = file ? g_path_get_dirname(file) : NULL;
    return !file || !access(folder, W_OK | X_OK) || fail_errno(error, ERROR_INPUT, "cannot write %s", path);
}

bool output_write(const char *path, const char *text, GError **error)
{
    return sink_close(sink_open(path), text, error);
}

static bool add_file(struct output *output, const char *argument, GError **error)
{
    const char *colon = strchr(argument, ':');
    g_autofree char *prefix = colon ? g_strndup(argument, colon - argument) : NULL;
    struct target target = {.format = prefix ? format_by_name(prefix, NULL) : NULL};
    target.path = target.format ? colon + 1 : argument;
    if (!target.format)
        target.format = format_by_extension(argument, error);
    if (!target.format)
        return false;
    g_array_append_val(output->targets, target);
    return output_check_path(target.path, error);
}

static bool read_columns(struct output *output, const char *list, GError **error)
{
    output->view.columns = g_strsplit(list, ",", -1);
    for (char **column = output->view.columns; *column; column++) {
        char *name = g_strdup(metric_choose_name(g_strstrip(*column), error));
        if (!name) {
            g_prefix_error(error, "--columns: ");
            return false;
        }
        g_free(*column);
        *column = name;
    }
    return *output->view.columns || fail(error, ERROR_INPUT, "--columns needs at least one metric");
}

struct output *output_new(const struct options *options, GError **error)
{
    g_autoptr(output) output = g_new0(struct output, 1);
    output->targets = g_array_new(FALSE, FALSE, sizeof(struct target));
    output->view.detail = options_flag(options, "detail");
    const char *columns = options_text(options, "columns"), *format = options_text(options, "format");
    if (columns && !read_columns(output, columns, error))
        return NULL;

    for (char **file = options_list(options, "output"); file && *file; file++)
        if (!add_file(output, *file, error))
            return NULL;
    struct target standard = {.format = format_by_name(format ? format : "table", error)};
    g_array_append_val(output->targets, standard);
    return standard.format ? g_steal_pointer(&output) : NULL;
}

void output_free(struct output *output)
{
    g_array_unref(output->targets);
    g_strfreev(output->view.columns);
    g_free(output);
}

bool output_check_formats(const struct output *output, const char *const *names, GError **error)
{
    for (guint i = 0; i < output->targets->len; i++) {
        const char *name = format_name(g_array_index(output->targets, struct target, i).format);
        g_autofree char *list = g_strjoinv(", ", (char **)names);
        if (!g_strv_contains(names, name))
            return fail(error, ERROR_INPUT, "this command cannot write %s; it has %s", name, list);
    }
    return true;
}

bool output_has_format(const struct output *output, const char *name)
{
    for (guint i = 0; i < output->targets->len; i++)
        if (g_str_equal(format_name(g_array_index(output->targets, struct target, i).format), name))
            return true;
    return false;
}

bool output_wants_stacks(const struct output *output)
{
    return output_has_format(output, "html") || (output->view.detail && output_has_format(output, "json"));
}

bool output_spares(const struct output *output, const char *input, GError **error)
{
    g_autofree char *real = sink_file(input);
    for (guint i = 0; i < output->targets->len; i++) {
        const char *path = g_array_index(output->targets, struct target, i).path;
        g_autofree char *target = sink_file(path);
        if (real && !g_strcmp0(target, real))
            return fail(error, ERROR_INPUT, "writing %s would destroy one of the files to read; choose another name",
                        path);
    }
    return true;
}

char **output_columns(const struct output *output)
{
    return output->view.columns;
}

bool output_rendered(const struct output *output, renderer *render, const void *subject, GError **error)
{
    bool complete = true;
    for (guint i = 0; i < output->targets->len; i++) {
        const struct target *target = &g_array_index(output->targets, struct target, i);
        struct report_options view = output->view;
        view.colour = !target->path && output_wants_colour();
        view.drain = sink_write;
        view.destination = sink_open(target->path);
        g_autofree char *rest = render(target->format, &view, subject);
        complete &= sink_close(view.destination, rest, complete ? error : NULL);
    }
    return complete;
}

static char *render_table(const struct format *format, const struct report_options *view, const void *table)
{
    return report_table(format, table, view);
}

bool output_results(const struct output *output, const struct results *results, GError **error)
{
    g_autoptr(table) table = table_new(NULL, results, &output->view);
    return output_rendered(output, render_table, table, error);
}

bool output_comparison(const struct output *output, const struct comparison *comparison, GError **error)
{
    g_autoptr(table) table = table_new(comparison, NULL, &output->view);
    return output_rendered(output, render_table, table, error);
}
