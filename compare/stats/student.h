/* How far the mean of a few values can be trusted, by Student's t. */
#pragma once

#include <stddef.h>

struct mean {
    double value, deviation; /* the latter is that of a single value */
    size_t count;
};

/* Of two values or more. */
struct mean mean_of(const double *values, size_t count);

/* The true mean lies more than this below @mean with a chance of @risk, and likewise above. */
double mean_margin(struct mean mean, double risk);
