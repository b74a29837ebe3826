#pragma once

#include "compare/explain/view.h"
#include "harness/app/sides.h"

struct explain_request {
    struct sides_request sides;        /* files are profiles */
    const char *metric, *probe, *keep; /* each may be NULL */
    struct view_options view;
    bool ranking_chosen;
    bool no_graph;
    bool draws_stacks;
};

struct explained {
    GPtrArray *explanations;  /* struct explanation, each sorted */
    struct view_options view; /* the request's, with the roots of the sources */
    struct sides *sides;      /* they hold those sources; NULL for files */
};

/* A function that no benchmark has is an error, but leaves the explanations there to be shown. */
bool app_explain(const struct context *context, const struct explain_request *request, struct explained *explained,
                 GError **error);
void explained_clear(struct explained *explained);
DEFINE_AUTO(explained)
