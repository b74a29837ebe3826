/* A function's source lines with their costs, old beside new. */
#pragma once

#include "compare/explain/explanation.h"

#define SOURCE_SIZE_LIMIT (64 << 20)

/* Where one side's sources are. With NULL members, paths are taken as they stand. */
struct source_root {
    const char *recorded; /* the checkout's root as the compiler saw it */
    const char *real;     /* the same for us, and the start of relative paths */
};

struct listed_line {
    const char *file;             /* the same pointer for all the lines of a file */
    uint64_t number[OLD_AND_NEW]; /* 0 on a side where the line did not run */
    double cost[OLD_AND_NEW];
    char *text;    /* NULL without the source */
    bool doubtful; /* both sides name one file, yet ran different lines of it: it may have been edited in between */
};

/*
 * Returns struct listed_line, file by file, for the lines that ran. Lines are paired by their text, so that an edit
 * above them does not part them.
 */
GArray *listing_new(const struct explained_function *function, const struct source_root roots[OLD_AND_NEW]);
