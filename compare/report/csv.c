/* RFC 4180, with a record for each metric of each benchmark. What was not measured is an empty field. */
#include "compare/report/formats.h"
#include "compare/report/text.h"
#include "compare/wording.h"

#include <string.h>

struct number_field {
    const char *heading;
    size_t offset; /* of a double in struct change */
};

static const struct number_field compared[] = {
    {"old", offsetof(struct change, old.value)},
    {"new", offsetof(struct change, new.value)},
    {"change", offsetof(struct change, relative.value)},
    {"change_low", offsetof(struct change, relative.low)},
    {"change_high", offsetof(struct change, relative.high)},
    {"p_value", offsetof(struct change, p_value)},
    {"threshold", offsetof(struct change, threshold)},
    {"drift", offsetof(struct change, drift)},
    {NULL, 0},
};

static const struct number_field measured[] = {
    {"value", offsetof(struct change, new.value)},
    {"low", offsetof(struct change, new.low)},
    {"high", offsetof(struct change, new.high)},
    {NULL, 0},
};

static void append_text(GString *out, const char *text, const char *separator)
{
    g_autofree char *harmless = text_harmless(text);
    bool quoted = strpbrk(harmless, "\",;");
    if (quoted)
        g_string_append_c(out, '"');
    /* A spreadsheet would run it as a formula, quoted or not. */
    char first = harmless[strspn(harmless, " ")];
    if (first && strchr("=+-@", first))
        g_string_append_c(out, '\'');
    for (const char *next = harmless; *next; next++) {
        if (*next == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *next);
    }
    if (quoted)
        g_string_append_c(out, '"');
    g_string_append(out, separator);
}

/* A row that has no metrics gets one record, with a NULL @change. */
static void append_record(GString *out, const struct table *table, const struct line *line, const struct change *total)
{
    const struct change *change = total ? (struct change[]){change_for_export(total, line->row)} : NULL;
    append_text(out, line->title, ",");
    append_text(out, table->comparison ? verdict_names[line->row->verdict] : line->verdict, ",");
    append_text(out, change ? change->metric : "", ",");
    append_text(out, change ? unit_name(change->metric) : "", ",");
    for (const struct number_field *field = table->comparison ? compared : measured; field->heading; field++) {
        g_autofree char *number = number_plain(change ? G_STRUCT_MEMBER(double, change, field->offset) : NAN);
        g_string_append_c(g_string_append(out, number), ',');
    }
    if (table->comparison)
        append_text(out, change && change->verdict ? verdict_names[change->verdict] : "", ",");

    g_autoptr(GString) footnotes = g_string_new(change && change->scaled ? "scaled" : "");
    array_foreach (const char *text, line->row->footnotes)
        g_string_append_printf(footnotes, "%s%s", footnotes->len ? "; " : "", text);
    append_text(out, footnotes->str, "\r\n");
}

char *render_csv(const struct table *table)
{
    GString *out = g_string_new(table->comparison ? "benchmark,verdict,metric,unit," : "benchmark,status,metric,unit,");
    for (const struct number_field *field = table->comparison ? compared : measured; field->heading; field++)
        append_text(out, field->heading, ",");
    g_string_append(out, table->comparison ? "metric_verdict,notes\r\n" : "notes\r\n");

    array_foreach (const struct line *line, table->lines) {
        if (!line->row->change_count)
            append_record(out, table, line, NULL);
        changes_foreach (change, line->row)
            append_record(out, table, line, change);
        report_drain(table, out);
    }
    return g_string_free(out, FALSE);
}
