#include "compare/report/grid.h"

#include "compare/report/text.h"

#include <stdbool.h>
#include <string.h>

struct grid {
    char *alignments;
    unsigned columns;
    int gap;
    int *widths;
    GPtrArray *texts, *colours;
};

struct grid *grid_new(const char *alignments)
{
    struct grid *grid = g_new(struct grid, 1);
    unsigned columns = strlen(alignments);
    *grid =
        (struct grid){g_strdup(alignments), columns, 2, g_new0(int, columns), g_ptr_array_new_with_free_func(g_free),
                      g_ptr_array_new()};
    return grid;
}

void grid_free(struct grid *grid)
{
    g_free(grid->alignments);
    g_free(grid->widths);
    g_ptr_array_unref(grid->texts);
    g_ptr_array_unref(grid->colours);
    g_free(grid);
}

void grid_add(struct grid *grid, const char *text, const char *colour)
{
    char *harmless = text_harmless(text);
    grid_widen_column(grid, grid->texts->len % grid->columns, text_width(harmless));
    g_ptr_array_add(grid->texts, harmless);
    g_ptr_array_add(grid->colours, (char *)colour);
}

void grid_take(struct grid *grid, char *text)
{
    grid_add(grid, text, NULL);
    g_free(text);
}

void grid_set_gap(struct grid *grid, int gap)
{
    grid->gap = gap;
}

void grid_widen_column(struct grid *grid, unsigned column, int width)
{
    grid->widths[column] = MAX(grid->widths[column], width);
}

static void pad(GString *out, int width)
{
    while (width-- > 0)
        g_string_append_c(out, ' ');
}

void grid_print(const struct grid *grid, GString *out, const char *indent)
{
    for (guint i = 0; i < grid->texts->len; i++) {
        const char *text = grid->texts->pdata[i], *colour = grid->colours->pdata[i];
        unsigned column = i % grid->columns;
        int padding = grid->widths[column] - text_width(text);
        bool right = grid->alignments[column] == 'r';

        if (!column)
            g_string_append(out, indent);
        pad(out, right ? padding : 0);
        if (colour)
            g_string_append_printf(out, "\033[%sm%s\033[0m", colour, text);
        else
            g_string_append(out, text);
        pad(out, grid->gap + (right ? 0 : padding));

        if (column == grid->columns - 1) {
            while (out->len && out->str[out->len - 1] == ' ')
                g_string_truncate(out, out->len - 1);
            g_string_append_c(out, '\n');
        }
    }
}

void grid_add_headings(struct grid *grid, const char *const *headings)
{
    for (; *headings; headings++)
        grid_add(grid, *headings, NULL);
}
