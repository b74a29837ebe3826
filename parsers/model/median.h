/* Both sort @values, of which there is at least one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

double median(double *values, size_t count);

/* Of two in the middle it takes the greater, so that a stored count is always one that a run had. */
int64_t median_run(int64_t *values, size_t count);
