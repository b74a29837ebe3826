/* Where a noisy series moves from one level to another. */
#pragma once

#include <glib.h>

/* The level changes somewhere after the value at @from, up to that at @to. Noise makes this range wider. */
struct change_point {
    unsigned from, to;
    double before, after;
};

/*
 * Each struct change_point in @values whose levels lie at least @least apart and well beyond the noise, in order and
 * in linear time. A lone outlier is none, unless it is the first or the last value.
 */
GArray *change_points_find(const double *values, unsigned count, double least);
