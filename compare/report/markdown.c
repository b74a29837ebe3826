/* GitHub's Markdown, for a pull-request comment or a step summary. */
#include "compare/report/detail.h"
#include "compare/report/formats.h"
#include "compare/report/text.h"

#include <string.h>

/* GitHub refuses a comment of 65,536 bytes. The rest is for the closing lines, and for a bot's own marker. */
#define MOST_BYTES 62000

/* No single piece of users' text may crowd out the rows. These limits are characters before escaping. */
#define LONGEST_NAME 200
#define LONGEST_SENTENCE 1000
#define LONGEST_BLOCK 6000
#define MOST_CAPTION_BYTES 8000

/* The parts of the report that grow with each row, in the order that they are printed. */
enum part { PART_ROWS, PART_FOOTNOTES, PART_TRAILERS, PART_BLOCKS, PARTS };

static char *clip(const char *harmless, glong length)
{
    if (g_utf8_strlen(harmless, -1) <= length)
        return g_strdup(harmless);
    g_autofree char *start = g_utf8_substring(harmless, 0, length);
    return g_strconcat(start, "...", NULL);
}

static bool needs_backslash(const char *text, const char *at)
{
    if (*at == '_')
        return at == text || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
    if (*at == ':') /* a link, or an emoji */
        return at[1] && at[1] != ' ';
    if (*at == '.')
        return at - text >= 3 && !g_ascii_strncasecmp(at - 3, "www", 3);
    return strchr("\\`*[]|~#$", *at) || (at == text && strchr("-+=", *at) && !g_ascii_isdigit(at[1]) && at[1]);
}

static void append_escaped(GString *out, const char *text, glong length)
{
    /* No escape keeps GitHub from notifying @someone, but it leaves code alone. */
    static const char *const replacements[128] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['@'] = "<code>@</code>"};
    g_autofree char *harmless = g_strstrip(text_harmless(text)), *clipped = clip(harmless, length);
    for (const char *next = clipped; *next; next++) {
        unsigned char byte = *next;
        if (byte < G_N_ELEMENTS(replacements) && replacements[byte])
            g_string_append(out, replacements[byte]);
        else
            g_string_append_c(needs_backslash(clipped, next) ? g_string_append_c(out, '\\') : out, *next);
    }
}

static void append_paragraph(GString *out, const char *text)
{
    append_escaped(out, text, LONGEST_SENTENCE);
    g_string_append(out, "\n\n");
}

/* The fence is longer than any run of backticks in @harmless. */
static void append_fenced(GString *out, const char *harmless)
{
    size_t length = 3;
    for (const char *run = harmless; (run = strchr(run, '`')); run += strspn(run, "`"))
        length = MAX(length, strspn(run, "`") + 1);
    g_autofree char *fence = g_strnfill(length, '`');
    g_string_append_printf(out, "%s\n%s%s%s\n\n", fence, harmless, g_str_has_suffix(harmless, "\n") ? "" : "\n", fence);
}

static void append_captions(GString *out, const GPtrArray *captions)
{
    size_t start = out->len;
    array_foreach (const char *caption, captions) {
        g_auto(GStrv) lines = g_strsplit(caption, "\n", -1);
        for (char **line = lines; *line; line++) {
            size_t before = out->len;
            append_paragraph(out, *line);
            if (out->len - start > MOST_CAPTION_BYTES) {
                g_string_append(g_string_truncate(out, before), "...\n\n");
                return;
            }
        }
    }
}

static void append_headings(GString *out, const struct table *table)
{
    g_string_append(out, "| Benchmark |");
    for (guint i = 0; i < table->columns->len; i++) {
        append_escaped(g_string_append_c(out, ' '), table_column(table, i)->heading, LONGEST_NAME);
        g_string_append(out, " |");
    }
    g_string_append_printf(out, " %s |\n|:--|", table->comparison ? "Verdict" : "Status");
    for (guint i = 0; i < table->columns->len; i++)
        g_string_append(out, "--:|");
    g_string_append(out, ":--|\n");
}

void markdown_append_cell(GString *out, const char *text, enum tone tone)
{
    const char *emphasis = tone == TONE_BAD ? "**" : "";
    append_escaped(g_string_append(g_string_append_c(out, ' '), emphasis), text, LONGEST_NAME);
    g_string_append(g_string_append(out, emphasis), " |");
}

static void append_line(GString *out, const struct line *line, struct footnotes *footnotes)
{
    markdown_append_cell(g_string_append_c(out, '|'), line->title, TONE_PLAIN);
    items_foreach (const struct cell, cell, line->cells) {
        g_autofree char *text = g_strconcat(cell->text, (char[]){cell->mark, 0}, NULL);
        markdown_append_cell(out, text, cell->tone);
    }
    g_autofree char *verdict = footnotes_cite(footnotes, line);
    markdown_append_cell(out, verdict, line->tone);
    g_string_append_c(out, '\n');
}

static void add_row(GString **parts, const struct table *table, const struct line *line, struct footnotes *footnotes)
{
    guint known = footnotes->texts->len;
    append_line(parts[PART_ROWS], line, footnotes);
    for (guint i = known; i < footnotes->texts->len; i++) {
        g_string_append_printf(parts[PART_FOOTNOTES], "(%u) ", i + 1);
        append_paragraph(parts[PART_FOOTNOTES], footnotes->texts->pdata[i]);
    }
    array_foreach (const char *trailer, line->row->trailers)
        if (strlen(trailer) <= LONGEST_SENTENCE)
            text_append_trailer(parts[PART_TRAILERS], trailer);

    g_autoptr(GString) block = g_string_new(NULL);
    detail_append_functions_once(block, table, line->row);
    detail_append_failures(block, line->row);
    if (table->options->detail)
        detail_append_metrics(block, table, line->row);
    if (block->len) {
        g_autofree char *clipped = clip(block->str, LONGEST_BLOCK);
        append_paragraph(g_string_append(parts[PART_BLOCKS], "#### "), line->title);
        append_fenced(parts[PART_BLOCKS], clipped);
    }
}

/* How far the row's worst judged metric rose. */
static double worst_change(const struct row *row)
{
    double worst = -INFINITY;
    changes_foreach (change, row)
        if (change->verdict)
            worst = fmax(worst, isnan(change->relative.value) ? INFINITY : change->relative.value);
    return worst;
}

static int compare_severity(const void *a, const void *b)
{
    const struct row *first = (*(struct line *const *)a)->row, *second = (*(struct line *const *)b)->row;
    if (first->outcome != second->outcome)
        return (int)second->outcome - (int)first->outcome;
    if (first->verdict != second->verdict)
        return (int)second->verdict - (int)first->verdict;
    double first_change = worst_change(first), second_change = worst_change(second);
    return (second_change > first_change) - (second_change < first_change);
}

/* Adds rows, worst first, while they fit in @room bytes. Returns how many did. */
static guint add_rows(GString **parts, const struct table *table, struct footnotes *footnotes, size_t room)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_ptr_array_extend(lines, table->lines, NULL, NULL);
    g_ptr_array_sort(lines, compare_severity);
    for (guint i = 0; i < lines->len; i++) {
        size_t before[PARTS], size = 0;
        for (int part = 0; part < PARTS; part++)
            before[part] = parts[part]->len;
        add_row(parts, table, lines->pdata[i], footnotes);
        for (int part = 0; part < PARTS; part++)
            size += parts[part]->len;
        if (size > room) {
            for (int part = 0; part < PARTS; part++)
                g_string_truncate(parts[part], before[part]);
            return i;
        }
    }
    return lines->len;
}

static void append_ending(GString *out, const struct table *table)
{
    g_autoptr(GString) predictions = g_string_new(NULL);
    if (table->options->detail)
        detail_append_predictions(predictions, table);
    if (predictions->len)
        append_fenced(out, predictions->str);
    append_captions(out, table->absences);
    append_captions(out, table->remarks);
}

char *render_markdown(const struct table *table)
{
    GString *out = g_string_new("### benchgrind: ");
    append_paragraph(out, table->conclusion);
    append_captions(out, table->sides);
    append_headings(out, table);

    g_autoptr(footnotes) footnotes = footnotes_new();
    g_autoptr(GString) summary = g_string_new(NULL), ending = g_string_new(NULL), rows = g_string_new(NULL),
                       listed = g_string_new(NULL), trailers = g_string_new(NULL), blocks = g_string_new(NULL);
    array_foreach (const struct line *line, table->summary)
        append_line(summary, line, footnotes);
    append_ending(ending, table);
    GString *parts[] = {
        [PART_ROWS] = rows, [PART_FOOTNOTES] = listed, [PART_TRAILERS] = trailers, [PART_BLOCKS] = blocks};
    size_t fixed = out->len + summary->len + ending->len;
    guint left_out = table->lines->len - add_rows(parts, table, footnotes, MOST_BYTES - MIN(fixed, MOST_BYTES));

    g_string_append_printf(out, "%s%s\n", rows->str, summary->str);
    if (left_out)
        g_string_append_printf(out, "**%u of %u benchmarks are left out** to fit a comment; the worst are shown.\n\n",
                               left_out, table->lines->len);
    for (guint i = 0; i < table->legend->len; i++) {
        append_escaped(out, table->legend->pdata[i], LONGEST_SENTENCE);
        g_string_append(out, i + 1 < table->legend->len ? "; " : "\n\n");
    }
    g_string_append(out, listed->str);
    if (trailers->len)
        append_fenced(g_string_append(out, TRAILER_ADVICE "\n\n"), trailers->str);
    g_string_append(g_string_append(out, blocks->str), ending->str);
    return g_string_free(g_string_truncate(out, out->len - 1), FALSE);
}
