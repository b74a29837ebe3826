#include "compare/explain/view.h"

#include "parsers/model/spelling.h"

#include <math.h>
#include <string.h>

static const struct view views[] = {
    {"table", "txt", view_table, false},
    {"json", "json", view_json, false},
    {"svg", "svg", view_flame_graph, true},
    {"folded", "folded", view_folded, true},
};

static const struct view *choose(const char *word, bool by_extension, GError **error)
{
    const char *words[G_N_ELEMENTS(views) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
        words[i] = by_extension ? views[i].extension : views[i].name;
    int chosen = word_choose(by_extension ? "extension" : "format", word, words, error);
    return chosen < 0 ? NULL : &views[chosen];
}

const struct view *view_by_name(const char *name, GError **error)
{
    return choose(name, false, error);
}

const struct view *view_by_extension(const char *path, GError **error)
{
    const char *dot = strrchr(path, '.');
    const struct view *view = choose(dot ? dot + 1 : "", true, error);
    if (!view)
        g_prefix_error(error, "%s: ", path);
    return view;
}

double cost_per_call(const struct explanation *explanation, const struct explained_function *function, int side)
{
    double cost = ranking_values(explanation, function, explanation->has_graph ? RANK_INCLUSIVE : RANK_SELF)[side];
    return function->calls[side] > 0 && !function->inlined[side] ? cost / function->calls[side] : NAN;
}

static int edge_order(const void *left, const void *right)
{
    const struct explained_edge *first = *(void *const *)left, *second = *(void *const *)right;
    return changes_order(first->inclusive, second->inclusive);
}

GPtrArray *edges_by_change(GPtrArray *edges)
{
    GPtrArray *sorted = edges ? g_ptr_array_copy(edges, NULL, NULL) : g_ptr_array_new();
    g_ptr_array_sort(sorted, edge_order);
    return sorted;
}
