#include "harness/cli/reports.h"

static const char *const format_names[] = {"table", "json", "markdown", "html", NULL};
static char *(*const renderers[])(const struct history_view *view) = {history_render_table, history_render_json,
                                                                      history_render_markdown, history_render_html};

int exit_status_of(enum overall verdict)
{
    return verdict == OVERALL_PASS ? EXIT_PASS : verdict == OVERALL_REGRESSED ? EXIT_REGRESSED : EXIT_NOT_MEASURED;
}

int report_verdict(const struct options *options, const struct comparison *comparison, GError **error)
{
    output_comparison(options->output, comparison, error);
    return exit_status_of(comparison->verdict);
}

int report_side(const struct options *options, const struct results *results, GError **error)
{
    output_results(options->output, results, error);
    array_foreach (const struct result *row, results->rows) {
        if ((row->status != STATUS_OK && row->status != STATUS_SKIPPED) || fields_get(row->absent, ALL_COUNTS) ||
            fields_get(row->absent, ALL_SAMPLES))
            return EXIT_NOT_MEASURED;
    }
    return results->rows->len ? EXIT_PASS : EXIT_NOT_MEASURED;
}

bool history_check_output(const struct options *options, GError **error)
{
    return output_check_formats(options->output, format_names, error);
}

static char *render(const struct format *format, const struct report_options *options, const void *subject)
{
    struct history_view view = *(const struct history_view *)subject;
    view.options = options;
    size_t i = 0;
    while (!g_str_equal(format_names[i], format_name(format)))
        i++;
    return renderers[i](&view);
}

bool history_write(const struct options *options, struct history_view view, GError **error)
{
    view.unicode = g_get_charset(NULL);
    return history_check_output(options, error) && output_rendered(options->output, render, &view, error);
}
