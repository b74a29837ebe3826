/* A history for a terminal, and in GitHub's Markdown. */
#include "compare/history/sheet.h"
#include "compare/report/formats.h"
#include "compare/report/grid.h"
#include "compare/report/text.h"

#define MOST_LINES 40
#define LONGEST_NAME 60
#define LONGEST_COMMIT 52

/* Each section's share of a comment of 65,536 bytes. */
#define MOST_MARKDOWN_BYTES 10000

static void append_grid(GString *out, const struct section *section, bool colour)
{
    g_autoptr(grid) grid = grid_new(section->alignments->str);
    array_foreach (const char *heading, section->headings)
        grid_add(grid, heading, NULL);
    items_foreach (const struct entry, entry, section->entries) {
        g_autofree char *harmless = text_harmless(entry->text);
        g_autofree char *text = text_shorten(harmless, entry->track          ? LONGEST_NAME
                                                       : entry->names_commit ? LONGEST_COMMIT
                                                                             : PAGE_WIDTH);
        grid_add(grid, text, colour ? tone_colours[entry->tone] : NULL);
    }
    grid_print(grid, out, "");
}

char *history_render_table(const struct history_view *view)
{
    g_autoptr(sheet) sheet = sheet_new(view, MOST_LINES);
    GString *out = g_string_new(NULL);
    text_append_wrapped(out, "", sheet->scope);
    for (guint i = 0; i < sheet->sections->len; i++) {
        const struct section *section = sheet->sections->pdata[i];
        g_string_append_printf(out, i ? "\n%s\n" : "\n", section->title);
        append_grid(out, section, view->options->colour);
        if (section->left_out)
            g_string_append_printf(out, "and %u more: see --detail\n", section->left_out);
    }
    g_autoptr(grid) last_line = grid_new("l");
    grid_add(last_line, sheet->conclusion, view->options->colour ? tone_colours[sheet->tone] : NULL);
    grid_print(last_line, g_string_append_c(out, '\n'), "");
    return g_string_free(out, FALSE);
}

static void append_markdown(GString *out, const struct section *section)
{
    g_string_append_printf(out, "\n#### %s\n\n|", section->title);
    guint columns = section->headings->len, written = 0;
    for (guint i = 0; i < columns; i++)
        markdown_append_cell(out, section->headings->pdata[i], TONE_PLAIN);
    g_string_append(out, "\n|");
    for (guint i = 0; i < columns; i++)
        g_string_append(out, section->alignments->str[i] == 'r' ? "--:|" : ":--|");
    for (size_t start = out->len; written < section->entries->len && out->len - start < MOST_MARKDOWN_BYTES;) {
        g_string_append(out, "\n|");
        for (guint i = 0; i < columns; i++, written++)
            markdown_append_cell(out, section_entry(section, written)->text, section_entry(section, written)->tone);
    }
    guint left_out = section->left_out + (section->entries->len - written) / MAX(columns, 1);
    g_string_append_printf(out, left_out ? "\n\n%u more are left out.\n" : "\n", left_out);
}

char *history_render_markdown(const struct history_view *view)
{
    struct history_view on_the_web = *view;
    on_the_web.unicode = true;
    g_autoptr(sheet) sheet = sheet_new(&on_the_web, MOST_LINES);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "### benchgrind: %s\n\n%s\n", sheet->conclusion, sheet->scope);
    for (guint i = 1; i <= sheet->sections->len; i++)
        append_markdown(out, sheet->sections->pdata[i % sheet->sections->len]);
    return g_string_free(out, FALSE);
}
