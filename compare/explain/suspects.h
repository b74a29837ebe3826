/* The functions of both sides as blame sees them: by their short names, and each the user's or a library's. */
#pragma once

#include "compare/explain/explanation.h"
#include "compare/explain/sources.h"

/* All instances, overloads and inlined copies of a function. */
struct suspect {
    char *short_name;
    const char *name;           /* of one of them */
    struct source_file *source; /* NULL if unknown */
    bool own, unnamed;
    bool touched;  /* in a line that ran, as far as is known */
    uint64_t edit; /* the first place that was touched, if its sites have no lines of their own; else 0 */
    uint64_t first_place, last_place; /* of those that ran in its source; 0 if unknown */
    bool inlined[OLD_AND_NEW];

    /* For the caller to fill. */
    double calls[OLD_AND_NEW];
    double work[OLD_AND_NEW]; /* instructions, with those of the libraries that it called */
    double held[OLD_AND_NEW]; /* the metric, likewise */
    double cost[OLD_AND_NEW]; /* the metric, once blame has been passed on */
    GPtrArray *charges;
};

/* What is known of one site. */
struct seat {
    struct suspect *suspect;
    struct source_file *source; /* NULL if unknown */
    uint64_t place;             /* in the source; 0 if unknown, or if that is not the user's */
    bool own, touched;
};

struct suspects {
    GPtrArray *all;
    struct suspect *outside;         /* for the stacks that lack the user's code; NULL if all do, or without stacks */
    struct seat *seats[OLD_AND_NEW]; /* by the site's index */
    GStringChunk *names;
};

struct suspects *suspects_new(const struct explanation *explanation, const struct evidence sides[OLD_AND_NEW],
                              struct sources *sources);
void suspects_free(struct suspects *suspects);
DEFINE_AUTOPTR(suspects)
