/* Compares any two commits of a line, each built by its own suite and running the benchmarks of the newest. */
#ifndef HARNESS_CLI_BISECT_LAB_H
#define HARNESS_CLI_BISECT_LAB_H

#include "harness/app/sweep/sweep.h"
#include "harness/cli/project.h"
#include "harness/store/reuse.h"

enum method {
    METHOD_COUNTS,    /* each commit alone and once, from the notes where they have it */
    METHOD_RECOUNTED, /* both afresh, and again if they differ */
    METHOD_TIME,      /* in pairs */
};

struct lab {
    struct options *options;
    struct project *project;
    struct sweep *sweep;
    struct store *store;
    GPtrArray *commits;    /* char *: GOOD first, BAD last */
    struct suite *suite;   /* BAD's */
    GPtrArray *benchmarks; /* struct benchmark: those to measure. The caller may drop some */
    GHashTable *counted;   /* from a commit to its struct counted */
    GHashTable *comparisons;
    unsigned builds, reused;
};

typedef struct lab lab;

/* For the operands GOOD and BAD. */
struct lab *lab_open(struct options *options, GError **error);
void lab_free(struct lab *lab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lab, lab_free)

/* It stays the lab's. A commit that does not build gives failed rows. */
const struct comparison *lab_compare(struct lab *lab, unsigned from, unsigned to, enum method method, GError **error);

#endif
