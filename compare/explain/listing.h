/* A function's source lines with their costs, old beside new. */
#pragma once

#include "compare/explain/explanation.h"
#include "compare/explain/sources.h"

struct listed_line {
    const char *file;             /* the same pointer for all the lines of a file */
    uint64_t number[OLD_AND_NEW]; /* 0 on a side where the line did not run */
    double cost[OLD_AND_NEW];
    char *text; /* NULL without the source */
    bool touched;
    bool doubtful; /* both sides name one file, yet ran different lines of it: it may have been edited in between */
};

/*
 * Returns struct listed_line, file by file, for the lines that ran. Lines are paired by their text, so that an edit
 * above them does not part them.
 */
GArray *listing_new(const struct explained_function *function, const struct source_root roots[OLD_AND_NEW]);
