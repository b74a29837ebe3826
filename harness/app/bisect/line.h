/* Compares any two commits of a line, each built by its own suite and running the benchmarks of the newest. */
#pragma once

#include "harness/app/bisect/bisect.h"
#include "harness/app/project.h"

enum method {
    METHOD_COUNTS,    /* each commit alone and once */
    METHOD_RECOUNTED, /* both together, and again or under further draws if they differ */
    METHOD_TIME,      /* in pairs */
};

struct line {
    const struct context *context;
    const struct bisect_request *request;
    struct settings settings;
    struct project *project;
    GPtrArray *commits;    /* char *: GOOD first, BAD last */
    struct suite *suite;   /* BAD's */
    GPtrArray *benchmarks; /* struct benchmark: those to measure. The caller may drop some */
    char **globs;          /* the rows to measure among those of frameworks; likewise */
    GHashTable *counted;   /* from a commit to its struct results */
    GHashTable *comparisons;
    unsigned builds, reused;
};

struct line *line_open(const struct context *context, const struct bisect_request *request, GError **error);
void line_free(struct line *line);
DEFINE_AUTOPTR(line)

/* It stays the line's. A commit that does not build gives failed rows. */
const struct comparison *line_compare(struct line *line, unsigned from, unsigned to, enum method method,
                                      GError **error);
