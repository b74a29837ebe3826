/* JUnit XML: a test case for each benchmark. One that nothing gated is skipped, so that it does not read as a pass. */
#include "compare/report/detail.h"
#include "compare/report/formats.h"
#include "compare/report/text.h"
#include "compare/wording.h"

enum ending { ENDING_PASSED, ENDING_FAILURE, ENDING_ERROR, ENDING_SKIPPED, ENDINGS };
static const char *const elements[] = {
    [ENDING_FAILURE] = "failure", [ENDING_ERROR] = "error", [ENDING_SKIPPED] = "skipped"};

static enum ending ending_of(const struct table *table, const struct row *row)
{
    if (row->outcome != OVERALL_PASS)
        return row->outcome == OVERALL_ERROR ? ENDING_ERROR : ENDING_FAILURE;
    if (row->verdict == VERDICT_SKIPPED)
        return ENDING_SKIPPED;
    return table->comparison && (!row->gated || row->verdict == VERDICT_INCONCLUSIVE) ? ENDING_SKIPPED : ENDING_PASSED;
}

static void G_GNUC_PRINTF(2, 3) append_markup(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, markup);
}

static char *message_of(const struct line *line)
{
    g_autoptr(GString) message = g_string_new(line->verdict);
    changes_foreach (change, line->row)
        if (change->verdict > VERDICT_UNCHANGED) {
            g_autofree char *amount = change_text(change);
            g_string_append_printf(message, "; %s %s", change->metric, amount);
        }
    array_foreach (const char *text, line->row->footnotes)
        g_string_append_printf(message, "; %s", text);
    return text_harmless(message->str);
}

static void append_case(GString *out, const struct table *table, const struct line *line)
{
    const struct row *row = line->row;
    g_autofree char *name = text_harmless(line->title), *message = message_of(line);
    append_markup(out, "    <testcase classname=\"benchgrind\" name=\"%s\"", name);
    const struct change *wall = row_change(row, "wall_ns");
    if (wall && !isnan(wall->new.value)) {
        g_autofree char *seconds = number_format("%.6f", change_for_export(wall, row).new.value / 1e9);
        append_markup(out, " time=\"%s\"", seconds);
    }
    g_string_append(out, ">\n");

    g_autoptr(GString) body = g_string_new(NULL);
    text_append_line(body, message);
    detail_append_metrics(body, table, row);
    detail_append_functions(body, row);
    detail_append_failures(body, row);
    array_foreach (const char *trailer, row->trailers)
        text_append_line(body, trailer);

    const char *element = elements[ending_of(table, row)];
    if (element)
        append_markup(out, "      <%s message=\"%s\">%s</%s>\n", element, message, body->str, element);
    else
        append_markup(out, "      <system-out>%s</system-out>\n", body->str);
    g_string_append(out, "    </testcase>\n");
}

char *render_junit(const struct table *table)
{
    unsigned tally[ENDINGS] = {0};
    array_foreach (const struct row *row, table->rows)
        tally[ending_of(table, row)]++;
    g_autofree char *totals = g_strdup_printf("name=\"benchgrind\" tests=\"%u\" failures=\"%u\" errors=\"%u\"",
                                              table->rows->len, tally[ENDING_FAILURE], tally[ENDING_ERROR]);

    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    g_string_append_printf(out, "<testsuites %s>\n  <testsuite %s skipped=\"%u\">\n", totals, totals,
                           tally[ENDING_SKIPPED]);
    array_foreach (const struct line *line, table->lines) {
        append_case(out, table, line);
        report_drain(table, out);
    }
    g_string_append(out, "  </testsuite>\n</testsuites>\n");
    return g_string_free(out, FALSE);
}
