#pragma once

#include "harness/simulate/simulator.h"

typedef bool manifest_test(const struct manifest *manifest, void *data);

/* Where exact rows are kept. Rows are a struct result for the whole, which has the manifest, and one for each region.
 */
struct memory {
    /* Returns the first rows under @key whose manifest @holds, or NULL. */
    GPtrArray *(*recall)(const struct memory *memory, const char *key, manifest_test *holds, void *data);
    void (*keep)(const struct memory *memory, const GPtrArray *rows);
};

/* How to measure. */
struct settings {
    struct simulator *simulator; /* NULL for no counts */
    const struct memory *memory; /* NULL to count everything */
    bool samples;
    bool namespaces;
    bool saved; /* the results may be compared later, when nothing can be measured again */
    unsigned jobs;
    unsigned runs; /* a fixed number of timed runs; 0 to stop when there are enough */
    unsigned warm_ups;
    GPtrArray *passes;    /* char **: lists of events, each timed after the usual ones; may be NULL */
    int cpu;              /* for timed runs; -1 for any */
    double timeout;       /* 0 for each benchmark's own */
    double build_timeout; /* 0 for none */
    GTree *variables;     /* more for every benchmark */

    /* If set, called once most counts are in and timing is about to begin. @old may be NULL. */
    void (*preview)(const struct results *old, const struct results *new, const void *data);
    const void *preview_data;

    /* Called from any thread, as @done goes from 0 to @total in each @phase. A @total of 0 is unknown. */
    void (*progress)(const char *phase, const char *subject, double done, unsigned total);
};

/* Each row makes the final test stricter, and rows of regions may still turn up. */
#define ROWS_IN_RESERVE 16

/*
 * Says when two sides have been measured enough, so that measuring knows nothing of verdicts. @rows share the risk of a
 * false alarm. In @overtime the usual budget is spent, and only what would otherwise end as an error goes on.
 */
struct stopping_rule {
    bool (*counts_moved)(const struct result *old, const struct result *new, const void *data);
    bool (*counts_settled)(const struct result *old, const struct result *new, unsigned rows, bool overtime,
                           const void *data);
    unsigned (*pairs_needed)(const struct result *row, const void *data);
    bool (*pairs_settled)(const struct result *old, const struct result *new, unsigned rows, bool overtime,
                          const void *data);
    const void *data;

    /* How many further draws each of two exact rows should have by now. May be NULL. */
    unsigned (*draws_wanted)(const struct result *old, const struct result *new, unsigned rows, const void *data);
};
