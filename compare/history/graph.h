/* Trends as inline SVG. */
#pragma once

#include "compare/history/history.h"

struct graph {
    const struct history *history;
    const struct track *track;
    const GPtrArray *steps; /* struct step: the track's, newest first */
    bool dots;              /* the page has room for a dot with a link on each point */
};

/* A line for each basis, at most two points for each pixel, with steps, ruptures and failures marked. Nothing if all
 * values are 0. */
void graph_append(GString *out, const struct graph *graph, const struct trend *trend);

void graph_append_sparkline(GString *out, const struct trend *trend);

/* Opens a link to the commit's web page, or else to its line in the page's own list. */
void open_commit_link(GString *out, const struct history *history, unsigned position);
