/* Samples that belong together: the two sides of a pair, or two metrics of one run. */
#pragma once

#include "compare/stats/order.h"
#include "parsers/model/results.h"

struct couple {
    const char *machine; /* borrowed; may be NULL */
    double first, second;
    double resolution; /* a smaller difference means nothing */
};

double resolution_of(const char *metric);

/* The samples of two sides that were taken in pairs. Each of these lists is sorted by machine. */
GArray *couples_of_pairs(const struct series *old, const struct series *new);

/* The samples of two metrics that come from the same runs. A series may be coupled with itself. */
GArray *couples_of_runs(const struct series *first, const struct series *second);

/* Each keeps only the machine, or the class of @machines, with the most couples. Returns whether it dropped any. */
bool couples_keep_one_machine(GArray *couples);
bool couples_keep_one_class(GArray *couples, GHashTable *machines);

/* Keeps only the machines that @others has too. If there is none, returns false and keeps all. */
bool couples_keep_shared_machines(GArray *couples, const GArray *others);

/* Each returns a new array of couples->len numbers. */
double *couples_firsts(const GArray *couples);
double *couples_seconds(const GArray *couples);
