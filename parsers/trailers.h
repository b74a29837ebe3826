/* "Benchmark-Accept: GLOB [METRIC] [+N%]" in commit messages. */
#pragma once

#include "parsers/model/error.h"

struct trailer {
    char *glob;
    char *metric; /* a metric's proper name, "time", or NULL for all */
    double bound; /* a fraction; INFINITY if none was given; below 0 for a speed-up */
};

/*
 * The struct trailer of each such line in @message, wherever it stands, since a squash moves and indents them.
 * One that is quoted as an example, or makes no sense, accepts nothing, and adds a message (char *) to @problems unless
 * that is NULL.
 */
GPtrArray *trailers_parse(const char *message, GPtrArray *problems);
