/* One function in depth. */
#include "compare/explain/cells.h"
#include "compare/report/culprits.h"
#include "compare/report/text.h"

#include <inttypes.h>
#include <math.h>

#define INDENT "    "
#define TAB_WIDTH 4

static void add_change(struct grid *table, const double values[OLD_AND_NEW])
{
    grid_take(table, cell_rise(values));
    grid_take(table, cell_exact(values[OLD]));
    grid_take(table, cell_exact(values[NEW]));
}

static void append_events(GString *out, const struct explanation *explanation,
                          const struct explained_function *function)
{
    g_autoptr(grid) table = grid_new("rrrl");
    grid_add_headings(table, (const char *[]){"change", "old", "new", "Self", NULL});
    for (guint event = 0; event < explanation->events->len; event++) {
        add_change(table, function->self[event]);
        grid_add(table, explanation->events->pdata[event], NULL);
    }
    grid_print(table, g_string_append_c(out, '\n'), INDENT);
}

static void append_edges(GString *out, const struct explanation *explanation, GPtrArray *edges, bool callers)
{
    if (!edges)
        return;
    g_autoptr(GPtrArray) sorted = edges_by_change(edges);
    g_autoptr(grid) table = grid_new("rrrrrl");
    grid_add_headings(table, (const char *[]){"Incl. change", "old", "new", "Calls old", "new",
                                              callers ? "Called by" : "Calls to", NULL});
    array_foreach (const struct explained_edge *edge, sorted) {
        /* What a recursive call costs is already in the call that led to it. */
        add_change(table, edge->caller == edge->callee ? (double[]){NAN, NAN} : edge->inclusive);
        for (int side = OLD; side <= NEW; side++)
            grid_take(table, cell_exact(explanation->has_calls ? edge->calls[side] : NAN));
        grid_add(table, (callers ? edge->caller : edge->callee)->name, NULL);
    }
    grid_print(table, g_string_append_c(out, '\n'), INDENT);
}

static char *expand_tabs(const char *text)
{
    GString *expanded = g_string_new(NULL);
    for (; text && *text; text++) {
        if (*text == '\t')
            g_string_append_printf(expanded, "%*s", (int)(TAB_WIDTH - expanded->len % TAB_WIDTH), "");
        else
            g_string_append_c(expanded, *text);
    }
    return g_string_free(expanded, false);
}

/* Returns the first line of the next file. */
static const struct listed_line *append_file(GString *out, const struct listed_line *first,
                                             const struct listed_line *end)
{
    g_autoptr(grid) table = grid_new("lrrrrrl");
    g_autofree char *heading = g_strconcat(first->file, first->text ? "" : " (source not found)", NULL);
    grid_add_headings(table, (const char *[]){"", "Self change", "old", "new", "Line old", "new", heading, NULL});
    const struct listed_line *line = first;
    bool doubtful = false;
    for (; line < end && line->file == first->file; line++) {
        grid_add(table, line->touched ? TOUCHED_MARK : "", NULL);
        add_change(table, line->cost);
        for (int side = OLD; side <= NEW; side++)
            grid_take(table, line->number[side] ? g_strdup_printf("%" PRIu64, line->number[side]) : g_strdup("-"));
        grid_take(table, expand_tabs(line->text));
        doubtful |= line->doubtful;
    }
    grid_print(table, g_string_append_c(out, '\n'), INDENT);
    if (doubtful)
        g_string_append(out, INDENT "Both sides name this file. If it was edited between the builds, the old lines "
                                    "had other text.\n");
    return line;
}

void function_append_detail(GString *out, const struct explanation *explanation,
                            const struct explained_function *function, const struct view_options *options)
{
    text_append_line(g_string_append(out, "\n  "), function->name);
    append_events(out, explanation, function);
    append_edges(out, explanation, function->callers, true);
    append_edges(out, explanation, function->callees, false);

    g_autoptr(GArray) listing = listing_new(function, options->roots);
    if (listing->len == 0) {
        g_string_append(out, "\n" INDENT "No source lines: they need a build with -g.\n");
        return;
    }
    const struct listed_line *line = (struct listed_line *)listing->data, *end = line + listing->len;
    while (line < end)
        line = append_file(out, line, end);
}
