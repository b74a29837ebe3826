/* One page for a comparison, or for one side's results. */
#include "compare/report/detail.h"
#include "compare/report/formats.h"
#include "compare/report/html_blame.h"
#include "compare/report/html_plot.h"
#include "compare/report/text.h"

#define MOST_OPEN_FOLDS 10

static void append_paragraphs(GString *out, const GPtrArray *texts)
{
    array_foreach (const char *text, texts)
        html_paragraph(out, text);
}

static double order_of(const struct table *table, const struct row *row, const struct column *column)
{
    const struct change *change = row ? row_change(row, column->metric) : NULL;
    if (!change)
        return NAN;
    if (!table->comparison || column->shows_drift)
        return column->shows_drift ? change->drift : change_for_one(change, row_result(row)).new.value;
    return isnan(change->relative.value) && change->difference > 0 ? INFINITY : change->relative.value;
}

static void append_line(GString *out, const struct table *table, const struct line *line, unsigned number,
                        struct footnotes *footnotes)
{
    g_string_append(out, "<tr><td>");
    if (line->row)
        html_fold_link(out, number, line->title);
    else
        html_text(out, line->title);
    for (guint i = 0; i < line->cells->len; i++) {
        const struct cell *cell = line_cell(line, i);
        g_autofree char *text = g_strconcat(cell->text, (char[]){cell->mark, 0}, NULL);
        html_open_cell(out, 'r', cell->tone, order_of(table, line->row, table_column(table, i)));
        html_text(out, text);
    }
    g_autofree char *verdict = footnotes_cite(footnotes, line);
    html_open_cell(out, 'l', line->tone, line->row && table->comparison ? (double)line->row->verdict : NAN);
    html_text(out, verdict);
    g_string_append(out, "</tr>\n");
}

static void append_table(GString *out, const struct table *table)
{
    guint count = table->columns->len;
    g_autofree const char **headings = g_new(const char *, count + 2);
    g_autofree char *alignments = g_strnfill(count + 2, 'r');
    headings[0] = "Benchmark";
    headings[count + 1] = table->comparison ? "Verdict" : "Status";
    alignments[0] = alignments[count + 1] = 'l';
    for (guint i = 0; i < count; i++)
        headings[i + 1] = table_column(table, i)->heading;

    g_autoptr(footnotes) footnotes = footnotes_new();
    html_open_table(out, headings, alignments);
    for (guint i = 0; i < table->lines->len; i++)
        append_line(out, table, table->lines->pdata[i], i, footnotes);
    g_string_append(out, "<tfoot>\n");
    for (guint i = 0; i < table->summary->len; i++)
        append_line(out, table, table->summary->pdata[i], i, footnotes);
    html_close_table(out);

    g_autoptr(GString) legend = g_string_new(NULL);
    for (guint i = 0; i < table->legend->len; i++)
        g_string_append_printf(legend, "%s%s", i ? "; " : "", (char *)table->legend->pdata[i]);
    html_paragraph(out, legend->str);
    for (guint i = 0; i < footnotes->texts->len; i++) {
        g_autofree char *footnote = g_strdup_printf("(%u) %s", i + 1, (char *)footnotes->texts->pdata[i]);
        html_paragraph(out, footnote);
    }
}

static void append_trailers(GString *out, const struct table *table)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    array_foreach (struct row *row, table->rows) {
        const GPtrArray *trailers = row->trailers;
        array_foreach (const char *trailer, trailers)
            text_append_trailer(lines, trailer);
    }
    if (lines->len)
        html_paragraph(out, TRAILER_ADVICE);
    html_block(out, lines->str);
}

static void append_correlation(GString *out, const struct table *table)
{
    g_autoptr(GString) plots = g_string_new(NULL), predictions = g_string_new(NULL);
    plot_counts_against_time(plots, table);
    if (!plots->len)
        return;
    html_element(out, "h2", "Counts against time");
    html_open_plots(out);
    html_close_plots(g_string_append(out, plots->str));
    detail_append_predictions(predictions, table);
    html_block(out, predictions->str);
}

static void append_benchmark(GString *out, const struct table *table, const struct row *row)
{
    append_paragraphs(out, row->footnotes);
    g_autoptr(GString) block = g_string_new(NULL);
    detail_append_failures(block, row);
    html_block(out, block->str);
    html_append_blame(out, row);
    html_open_plots(out);
    for (size_t i = metric_count; i--;)
        if (metrics[i].is_time)
            plot_distributions(out, row, metrics[i].name);
    html_close_plots(out);
    detail_append_metrics(g_string_truncate(block, 0), table, row);
    html_block(out, block->str);
}

char *render_html(const struct table *table)
{
    GString *out = html_open(table->conclusion, table->tone);
    append_paragraphs(out, table->sides);
    append_table(out, table);
    append_paragraphs(out, table->absences);
    append_paragraphs(out, table->remarks);
    append_trailers(out, table);
    append_correlation(out, table);

    html_element(out, "h2", "Each benchmark");
    for (guint i = 0, opened = 0; i < table->lines->len; i++) {
        const struct line *line = table->lines->pdata[i];
        bool open = (line->tone == TONE_BAD || table->lines->len == 1) && opened++ < MOST_OPEN_FOLDS;
        html_open_fold(out, i, line->title, line->verdict, line->tone, open);
        append_benchmark(out, table, line->row);
        html_close_fold(out);
        report_drain(table, out);
    }
    html_append_blame_assets(out, table->rows);
    return html_close(out);
}
