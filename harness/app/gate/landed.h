/*
 * Finds the accepted changes whose trailer is not in the history, as after a squash that keeps only a title. A step
 * past the threshold cannot have landed by creeping through the gate, and a trailer may also be in a commit's note.
 */
#pragma once

#include "harness/app/gate/drift.h"
#include "parsers/model/thresholds.h"

/* One count of one row, followed from its origin to the base. */
struct trail {
    struct search search;     /* its low ends as the position of the last accepted change, or else of the origin */
    const struct result *now; /* the base's row */
    unsigned origin;

    /* For landed.c alone. */
    struct threshold threshold;
    double value;
    unsigned position;
};

/* Adds a trail for @metric to @trails if it has risen enough since what @search found for that to be reported. */
void trails_add(GPtrArray *trails, const struct search *search, const struct result *now, const char *metric,
                const struct rules *rules);

bool trails_follow(GPtrArray *trails, const struct store *store, const struct timeline *timeline, GTree *fingerprint,
                   GError **error);
