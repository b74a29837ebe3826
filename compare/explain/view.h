/* The ways to show explanations. */
#pragma once

#include "compare/explain/listing.h"
#include "compare/explain/ranking.h"

struct view_options {
    enum ranking ranking; /* by which the functions are already sorted */
    int top;              /* how many to list; 0 for all, negative for the view's own choice */
    const char *function; /* as the user typed it: show this one in depth; or NULL */
    struct source_root roots[OLD_AND_NEW];
};

/* Appends @explanations, an array of struct explanation, to @out. */
typedef void view_writer(GString *out, const GPtrArray *explanations, const struct view_options *options);
view_writer view_table, view_json, view_flame_graph, view_folded;

struct view {
    const char *name;
    const char *extension;
    view_writer *write;
    bool needs_counts;
};

const struct view *view_by_name(const char *name, GError **error);
const struct view *view_by_extension(const char *path, GError **error);

/* The inclusive cost of one call, or its self cost without a call graph. */
double cost_per_call(const struct explanation *explanation, const struct explained_function *function, int side);

/* A copy of @edges, which may be NULL, with the largest change first. */
GPtrArray *edges_by_change(GPtrArray *edges);
