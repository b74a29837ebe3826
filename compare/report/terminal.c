/* The table for people: a terminal or a CI log. */
#include "compare/report/detail.h"
#include "compare/report/formats.h"
#include "compare/report/grid.h"
#include "compare/report/text.h"

#include <string.h>

/* Names are shortened down to this width before columns give way. */
#define NAME_ROOM 16

/* The place for a mark after each number makes the gap look wider. */
#define GAP 1

/* Enough for the heading of its kind. */
#define NARROWEST_COLUMN 7

#define NAME_HEADING "Benchmark"

const char *const tone_colours[] = {[TONE_GOOD] = "32", [TONE_DOUBTFUL] = "33", [TONE_BAD] = "1;31"};
static const char *const kind_headings[] = {[METRIC_COUNT] = " counts ", [METRIC_SAMPLE] = " samples "};

struct layout {
    const struct table *table;
    struct footnotes *footnotes;
    int *widths; /* of each column, with a place for its mark; 0 if it had to give way */
    int name_width;
};

static const char *colour_of(const struct table *table, enum tone tone)
{
    return table->options->colour ? tone_colours[tone] : NULL;
}

static const char *last_heading(const struct table *table)
{
    return table->comparison ? "Verdict" : "Status";
}

/* Widens the columns for @lines, and @verdict_width for their verdicts. */
static void measure_lines(struct layout *layout, const GPtrArray *lines, int *verdict_width)
{
    array_foreach (const struct line *line, lines) {
        g_autofree char *title = text_harmless(line->title), *verdict = footnotes_cite(layout->footnotes, line);
        layout->name_width = MAX(layout->name_width, text_width(title));
        *verdict_width = MAX(*verdict_width, text_width(verdict));
        for (guint column = 0; column < line->cells->len; column++)
            layout->widths[column] = MAX(layout->widths[column], text_width(line_cell(line, column)->text) + 1);
    }
}

static void fit_page(struct layout *layout)
{
    const struct table *table = layout->table;
    for (guint i = 0; i < table->columns->len; i++) {
        g_autofree char *heading = text_harmless(table_column(table, i)->heading);
        layout->widths[i] = MAX(text_width(heading) + 1, NARROWEST_COLUMN);
    }
    int verdict_width = strlen(last_heading(table));
    measure_lines(layout, table->lines, &verdict_width);
    measure_lines(layout, table->summary, &verdict_width);

    int room = PAGE_WIDTH - GAP - verdict_width;
    for (guint i = 0; i < table->columns->len; i++)
        room -= layout->widths[i] + GAP;
    for (enum importance importance = 0; importance < IMPORTANCE_ESSENTIAL; importance++)
        for (guint i = 0; i < table->columns->len && room < MIN(layout->name_width, NAME_ROOM); i++)
            if (table_column(table, i)->importance == importance) {
                room += layout->widths[i] + GAP;
                layout->widths[i] = 0;
            }
    layout->name_width = MIN(layout->name_width, MAX(room, NAME_ROOM));
}

static void append_kinds(GString *out, const struct layout *layout)
{
    int spans[G_N_ELEMENTS(kind_headings)] = {0};
    for (guint i = 0; i < layout->table->columns->len; i++)
        if (layout->widths[i])
            spans[table_column(layout->table, i)->kind] += layout->widths[i] + GAP;

    g_autoptr(GString) line = g_string_new(NULL);
    g_string_append_printf(line, "%-*s", layout->name_width + GAP, NAME_HEADING);
    for (size_t kind = 0; kind < G_N_ELEMENTS(spans); kind++) {
        int span = spans[kind] - GAP, dashes = span - 1 - (int)strlen(kind_headings[kind]);
        if (!spans[kind])
            continue;
        g_autofree char *left = g_strnfill(MAX(dashes / 2, 0), '-'),
                        *right = g_strnfill(MAX(dashes - dashes / 2, 0), '-');
        g_autofree char *heading = g_strstrip(g_strconcat(left, kind_headings[kind], right, NULL));
        g_string_append_printf(line, "%-*s", spans[kind], heading);
    }
    text_append_line(out, g_strchomp(line->str));
}

static void add_lines(struct grid *grid, const struct layout *layout, const GPtrArray *lines)
{
    array_foreach (const struct line *line, lines) {
        g_autofree char *title = text_harmless(line->title), *verdict = footnotes_cite(layout->footnotes, line);
        grid_take(grid, text_shorten(title, layout->name_width));
        for (guint column = 0; column < line->cells->len; column++) {
            const struct cell *cell = line_cell(line, column);
            g_autofree char *text = g_strdup_printf("%s%c", cell->text, cell->mark ? cell->mark : ' ');
            if (layout->widths[column])
                grid_add(grid, text, colour_of(layout->table, cell->tone));
        }
        grid_add(grid, verdict, colour_of(layout->table, line->tone));
    }
}

static void append_grid(GString *out, const struct layout *layout)
{
    const struct table *table = layout->table;
    g_autoptr(GString) alignments = g_string_new("l");
    for (guint i = 0; i < table->columns->len; i++)
        g_string_append(alignments, layout->widths[i] ? "r" : "");
    g_autoptr(grid) grid = grid_new(g_string_append_c(alignments, 'l')->str);

    grid_set_gap(grid, GAP);
    bool has_numbers = alignments->len > 2;
    grid_add(grid, has_numbers ? "" : NAME_HEADING, NULL);
    grid_widen_column(grid, 0, layout->name_width);
    for (guint i = 0, shown = 0; i < table->columns->len; i++)
        if (layout->widths[i]) {
            grid_widen_column(grid, ++shown, layout->widths[i]);
            grid_take(grid, g_strconcat(table_column(table, i)->heading, " ", NULL));
        }
    grid_add(grid, last_heading(table), NULL);
    add_lines(grid, layout, table->lines);
    for (guint i = 0; table->summary->len && i < alignments->len; i++)
        grid_add(grid, "", NULL);
    add_lines(grid, layout, table->summary);

    if (has_numbers)
        append_kinds(out, layout);
    grid_print(grid, out, "");
}

static void append_wrapped(GString *out, const char *lead, const char *text)
{
    g_autofree char *harmless = text_harmless(text);
    text_append_wrapped(out, lead, harmless);
}

static void append_footnotes(GString *out, const struct layout *layout)
{
    const struct table *table = layout->table;
    g_autoptr(GString) legend = g_string_new(NULL);
    for (guint i = 0; i < table->legend->len; i++)
        g_string_append_printf(legend, "%s%s", i ? "    " : "", (char *)table->legend->pdata[i]);
    if (legend->len)
        text_append_wrapped(out, "", legend->str);
    for (guint i = 0; i < layout->footnotes->texts->len; i++) {
        g_autofree char *lead = g_strdup_printf("(%u) ", i + 1);
        append_wrapped(out, lead, layout->footnotes->texts->pdata[i]);
    }
    array_foreach (const char *absence, table->absences)
        append_wrapped(out, "", absence);

    g_autoptr(GString) hidden = g_string_new(NULL);
    for (guint i = 0; i < table->columns->len; i++)
        if (!layout->widths[i])
            g_string_append_printf(hidden, "%s%s", hidden->len ? ", " : "", table_column(table, i)->heading);
    if (hidden->len)
        append_wrapped(out, "No room for ", g_string_append(hidden, ": see --detail or --columns.")->str);
}

/* A shortened name is spelled out if its row needs attention. */
static void append_full_names(GString *out, const struct layout *layout)
{
    array_foreach (const struct line *line, layout->table->lines) {
        g_autofree char *title = text_harmless(line->title);
        if (text_width(title) > layout->name_width && line->row->verdict > VERDICT_UNCHANGED) {
            g_autofree char *lead = g_strdup_printf("%s: ", line->verdict);
            text_append_wrapped(out, lead, title);
        }
    }
}

static void append_trailers(GString *out, const struct table *table)
{
    array_foreach (struct row *row, table->rows) {
        const GPtrArray *trailers = row->trailers;
        if (trailers->len && !out->len)
            g_string_append(out, TRAILER_ADVICE "\n\n");
        array_foreach (const char *trailer, trailers)
            text_append_trailer(out, trailer);
    }
}

/* A command is never broken, since people paste it. */
static void append_remark(GString *out, const char *remark)
{
    g_auto(GStrv) lines = g_strsplit(remark, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(remark, REPRODUCTION_LEAD))
            text_append_line(out, *line);
        else
            append_wrapped(out, "", *line);
}

/* Moves @paragraph, unless it is empty, to the end of @out. */
static void end_paragraph(GString *out, GString *paragraph)
{
    if (paragraph->len)
        g_string_append_c(g_string_append(out, paragraph->str), '\n');
    g_string_truncate(paragraph, 0);
}

static void append_row_blocks(GString *out, const struct table *table)
{
    g_autoptr(GString) paragraph = g_string_new(NULL);
    array_foreach (const struct line *line, table->lines) {
        if (table->options->detail)
            detail_append_metrics(paragraph, table, line->row);
        detail_append_functions_once(paragraph, table, line->row);
        detail_append_failures(paragraph, line->row);
        if (paragraph->len)
            append_wrapped(out, "", line->title);
        end_paragraph(out, paragraph);
    }
    if (table->options->detail)
        detail_append_predictions(paragraph, table);
    end_paragraph(out, paragraph);
}

char *render_terminal(const struct table *table)
{
    g_autoptr(footnotes) footnotes = footnotes_new();
    g_autofree int *widths = g_new0(int, table->columns->len);
    struct layout layout = {table, footnotes, widths, strlen(NAME_HEADING)};
    fit_page(&layout);

    GString *out = g_string_new(NULL);
    g_autoptr(GString) paragraph = g_string_new(NULL);
    array_foreach (const char *side, table->sides)
        append_wrapped(paragraph, "", side);
    end_paragraph(out, paragraph);
    append_grid(paragraph, &layout);
    end_paragraph(out, paragraph);
    append_footnotes(paragraph, &layout);
    end_paragraph(out, paragraph);
    append_full_names(paragraph, &layout);
    end_paragraph(out, paragraph);
    append_row_blocks(out, table);

    array_foreach (const char *remark, table->remarks)
        append_remark(paragraph, remark);
    end_paragraph(out, paragraph);
    append_trailers(paragraph, table);
    end_paragraph(out, paragraph);

    g_autoptr(grid) last_line = grid_new("l");
    grid_add(last_line, table->conclusion, colour_of(table, table->tone));
    grid_print(last_line, out, "");
    return g_string_free(out, FALSE);
}
