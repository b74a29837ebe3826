#include "compare/report/formats.h"
#include "compare/wording.h"
#include "parsers/model/spelling.h"

#include <string.h>

#define DRAIN_BYTES (64 << 10)

struct format {
    const char *name;
    const char *extensions[3];
    char *(*render)(const struct table *table);
};

/* The last format whose extension fits is taken, so that .lnt.json wins over .json. */
static const struct format formats[] = {
    {"table", {".txt", ".log"}, render_terminal},
    {"json", {".json"}, render_json},
    {"markdown", {".md", ".markdown"}, render_markdown},
    {"html", {".html", ".htm"}, render_html},
    {"junit", {".xml"}, render_junit},
    {"csv", {".csv"}, render_csv},
    {"bencher", {".bencher.json", ".bmf"}, render_bencher},
    {"github-action-benchmark", {".gab.json"}, render_github_action},
    {"lnt", {".lnt.json", ".lnt"}, render_lnt},
};

const struct format *format_by_name(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(formats) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        names[i] = formats[i].name;
    int index = word_choose("format", name, names, error);
    return index < 0 ? NULL : &formats[index];
}

const struct format *format_by_extension(const char *path, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    g_autoptr(GString) known = g_string_new(NULL);
    const struct format *format = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        for (const char *const *extension = formats[i].extensions; *extension; extension++)
            if (g_str_has_suffix(lower, *extension))
                format = &formats[i];
        g_string_append_printf(known, "%s%s", i ? ", " : "", formats[i].extensions[0]);
    }
    if (!format)
        fail(error, ERROR_INPUT, "cannot tell the format of '%s' from its extension; use one of %s", path, known->str);
    return format;
}

const char *format_name(const struct format *format)
{
    return format->name;
}

char *format_list(void)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", formats[i].name);
    return g_string_free(list, FALSE);
}

const char *unit_name(const char *metric)
{
    static const char *const names[] = {[UNIT_EVENTS] = "events", [UNIT_BYTES] = "bytes", [UNIT_NANOSECONDS] = "ns"};
    return names[unit_of(metric)];
}

void report_drain(const struct table *table, GString *out)
{
    if (!table->options->drain || out->len < DRAIN_BYTES)
        return;
    table->options->drain(out->str, out->len, table->options->destination);
    g_string_truncate(out, 0);
}

char *report_results(const struct format *format, const struct results *results, const struct report_options *options)
{
    g_autoptr(table) table = table_new(NULL, results, options);
    return format->render(table);
}

char *report_comparison(const struct format *format, const struct comparison *comparison,
                        const struct report_options *options)
{
    g_autoptr(table) table = table_new(comparison, NULL, options);
    return format->render(table);
}

char *report_table(const struct format *format, const struct table *table, const struct report_options *options)
{
    struct table shown = *table;
    shown.options = options;
    return format->render(&shown);
}
