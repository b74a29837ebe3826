/* Catch2's XML reporter, of versions 2 and 3. It keeps no samples, so the mean of a run is one. */
#include "parsers/import/formats.h"

#include <math.h>
#include <string.h>

#define MAX_DEPTH 100

struct reader {
    struct rows *rows;
    unsigned depth;
    GPtrArray *path;      /* the names of the test case and of its open sections */
    GPtrArray *case_rows; /* of the test case so far */
    struct timing timing; /* its row is NULL outside a benchmark */
    bool blamed;          /* a benchmark of the test case has taken the blame for its failure */
    GString *message;     /* of the test case's first failure or its skip */
    bool in_message, skipped, crashed;
};

bool catch2_xml_recognise(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '<' && strstr(text, "<Catch");
}

static const char *attribute(const char **names, const char **values, const char *name)
{
    for (; *names; names++, values++)
        if (g_str_equal(*names, name))
            return *values;
    return "";
}

static double number_attribute(const char **names, const char **values, const char *name)
{
    double number;
    return number_in(attribute(names, values, name), &number) ? number : NAN;
}

static struct result *add_row(struct reader *reader, const char *benchmark)
{
    g_autoptr(GString) name = g_string_new(NULL);
    array_foreach (const char *part, reader->path)
        g_string_append_printf(name, "%s%s", name->len ? "/" : "", part);
    if (benchmark)
        g_string_append_printf(name, "/%s", benchmark);
    struct result *row = rows_add_numbered(reader->rows, name->str);
    if (!row->command && reader->path->len)
        row->command = g_strdup(reader->path->pdata[0]);
    g_ptr_array_add(reader->case_rows, row);
    return row;
}

static char *reason_from(const char *message)
{
    g_autofree char *line = g_strdelimit(g_strstrip(g_strdup(message)), "\r\n", ' ');
    return g_strdup(*line ? line : NO_REASON);
}

/* Fails the benchmark that is still without a result, if there is one. */
static void blame_benchmark(struct reader *reader, const char *message)
{
    if (!reader->timing.row)
        return;
    g_autofree char *reason = reason_from(message);
    row_mark_failed(g_steal_pointer(&reader->timing.row), "it failed: %s", reason);
    reader->blamed = true;
}

/* An assertion belongs to no one benchmark, so all of its test case fail. */
static void end_case(struct reader *reader, bool passed)
{
    blame_benchmark(reader, reader->message->str);
    g_autofree char *reason = reason_from(reader->message->str);
    if (passed && reader->skipped && !reader->case_rows->len)
        row_mark_skipped(add_row(reader, NULL), reason);
    if (!passed && !reader->case_rows->len)
        add_row(reader, NULL);
    array_foreach (struct result *row, passed || reader->blamed ? NULL : reader->case_rows)
        row_mark_failed(row, "its test case failed: %s", reason);
    g_ptr_array_set_size(reader->case_rows, 0);
    g_string_truncate(reader->message, 0);
    reader->blamed = reader->skipped = false;
}

static void on_start(GMarkupParseContext *context G_GNUC_UNUSED, const char *element, const char **names,
                     const char **values, void *data, GError **error)
{
    static const char *const with_message[] = {"Exception", "FatalErrorCondition", "Failure", "Skip", NULL};
    struct reader *reader = data;
    const char *name = attribute(names, values, "name");
    if (++reader->depth > MAX_DEPTH) {
        fail(error, ERROR_INPUT, "elements are nested deeper than the limit of %d", MAX_DEPTH);
    } else if (reader->depth == 1) {
        rows_start_run(reader->rows);
    } else if (g_str_equal(element, "TestCase") || g_str_equal(element, "Section")) {
        g_ptr_array_add(reader->path, g_strdup(name));
    } else if (g_str_equal(element, "BenchmarkResults")) {
        reader->timing = (struct timing){add_row(reader, name), number_attribute(names, values, "iterations"), NAN};
    } else if (g_str_equal(element, "mean") && reader->timing.row) {
        reader->timing.nanoseconds = number_attribute(names, values, "value");
        /* Catch2 subtracts the cost of the clock, which can be more than that of an empty body. */
        if (reader->timing.nanoseconds < 0)
            reader->timing.nanoseconds = 0;
        rows_add_timing(reader->rows, reader->timing, error);
        reader->timing.row = NULL;
    } else if (g_str_equal(element, "failed")) {
        blame_benchmark(reader, attribute(names, values, "message"));
    } else if (g_str_equal(element, "OverallResult")) {
        end_case(reader, g_ascii_strcasecmp(attribute(names, values, "success"), "false") != 0);
    } else if (g_str_equal(element, "Expression")) {
        reader->in_message = !reader->message->len && g_str_equal(attribute(names, values, "success"), "false");
    } else if (g_strv_contains(with_message, element)) {
        reader->in_message = !reader->message->len;
        reader->crashed |= g_str_equal(element, "FatalErrorCondition");
        reader->skipped |= g_str_equal(element, "Skip");
    }
}

static void on_end(GMarkupParseContext *context G_GNUC_UNUSED, const char *element, void *data,
                   GError **error G_GNUC_UNUSED)
{
    struct reader *reader = data;
    reader->in_message = false;
    if (reader->depth-- > 1 && (g_str_equal(element, "TestCase") || g_str_equal(element, "Section")))
        g_ptr_array_set_size(reader->path, (int)reader->path->len - 1);
    if (g_str_equal(element, "BenchmarkResults"))
        blame_benchmark(reader, reader->message->str);
}

static void on_text(GMarkupParseContext *context G_GNUC_UNUSED, const char *text, gsize length, void *data,
                    GError **error G_GNUC_UNUSED)
{
    struct reader *reader = data;
    if (reader->in_message)
        g_string_append_len(reader->message, text, (gssize)length);
}

bool catch2_xml_read(const char *text, struct rows *rows, GError **error)
{
    static const GMarkupParser parser = {.start_element = on_start, .end_element = on_end, .text = on_text};
    g_autoptr(GPtrArray) path = g_ptr_array_new_with_free_func(g_free), case_rows = g_ptr_array_new();
    g_autoptr(GString) message = g_string_new(NULL);
    struct reader reader = {rows, .path = path, .case_rows = case_rows, .message = message};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_PREFIX_ERROR_POSITION, &reader, NULL);
    if (!g_markup_parse_context_parse(context, text, -1, error))
        return false;
    if (reader.crashed) /* then Catch2 closes only some elements */
        return true;
    if (!path->len)
        return g_markup_parse_context_end_parse(context, error);
    row_mark_failed(reader.timing.row ? reader.timing.row : add_row(&reader, NULL),
                    "the report ends in the midst of it");
    return true;
}
