/* The search for the commit that changed one metric of one row. Commits are known by their position. */
#pragma once

#include "compare/verdict/row.h"
#include "parsers/model/error.h"

/* A metric between two commits. */
struct reading {
    enum verdict verdict; /* VERDICT_FAILED if it could not be measured */
    double change;
};

struct narrowing {
    const struct result *row;
    const char *metric;
    bool timed;
    bool lucky;           /* one draw of its counts says too little */
    struct reading whole; /* between the ends: regressed or improved */

    unsigned from, to;   /* the search brings them together, until all between them have failed */
    struct reading last; /* between those two; if its verdict is not that of the whole, nobody is to blame */
};

/* @decisive is set for the reading that blames a commit. */
typedef bool prober(const struct narrowing *narrowing, unsigned from, unsigned to, bool decisive,
                    struct reading *reading, void *data, GError **error);

/* Follows the half with the larger part of the change, so that a drift cannot draw it away from a step. */
bool narrowing_run(struct narrowing *narrowing, prober *probe, void *data, GError **error);

/* Whether one of the commits after narrowing->from, up to narrowing->to, is to blame. */
bool narrowing_succeeded(const struct narrowing *narrowing);
