/* What goes together with time: within a benchmark's runs, and across a suite. */
#pragma once

#include "compare/verdict/row.h"

struct companion {
    const char *metric; /* borrowed; NULL if no counter clearly moves with the slow runs */
    double correlation; /* Spearman's, with wall time */
    unsigned runs;
};

/* The native counter, other than a clock, that is highest in the slow runs of @result, which may be NULL. */
struct companion companion_of_slow_runs(const struct result *result);

struct prediction {
    const char *metric;
    unsigned benchmarks; /* that have a change both in the metric and in wall time */
    double correlation;  /* Pearson's, between the logarithms of the two ratios; NAN if either never moved */
    double median_error; /* the distance between the two changes, as a fraction */
};

/* How well Ir and the estimates foretold the changes in wall time: a struct prediction for each, given 3 rows. */
GArray *predictions_of_time(const GPtrArray *rows);
