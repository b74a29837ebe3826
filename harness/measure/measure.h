#ifndef HARNESS_MEASURE_MEASURE_H
#define HARNESS_MEASURE_MEASURE_H

#include "harness/measure/side.h"

/*
 * Builds the sides and fills their rows; a benchmark's failure goes into its row. @old and @judge are NULL for one
 * side alone. What an earlier call measured is kept. Fails only when interrupted, with unfinished rows marked so.
 */
bool measure(struct side *old, struct side *new, const struct judge *judge, GError **error);

#endif
