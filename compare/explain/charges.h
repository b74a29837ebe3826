/*
 * Charges every cost to a line of the user's code.
 *
 * A library's work belongs to the nearest of the user's frames. If that function does what it did before, and a
 * function further down the stack was edited so as to call it more or otherwise, the cost belongs to that call instead.
 * In a run without any code of the user's, each function answers for itself.
 */
#pragma once

#include "compare/explain/suspects.h"

struct charge {
    struct suspect *suspect;
    struct source_file *source; /* may be NULL */
    uint64_t place;
    const struct suspect *callee; /* what the line called; NULL for its own code */
    const struct suspect *end;    /* the user's function or the system call that this led to; may be NULL */
    const struct suspect *waker;  /* the user's function that another thread was in when it ended this wait; likewise */
    double cost[OLD_AND_NEW];
};

/* Fills in the figures and the charges of @suspects, for @metric. The table that is returned owns the charges. */
GHashTable *charges_new(struct suspects *suspects, const struct evidence sides[OLD_AND_NEW], const char *metric);
