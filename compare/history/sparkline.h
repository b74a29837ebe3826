#pragma once

#include "compare/history/history.h"

/* The newest point on the basis that summaries show. */
const struct point *trend_latest(const struct trend *trend);

/* Widens the range from *@low to *@high so that changes within the trend's threshold look small. */
void trend_widen_scale(const struct trend *trend, double *low, double *high);

/* Fills @count @levels from 0 to 1, each for an equal share of the points on that basis. Returns how many it has. */
unsigned sparkline_levels(const struct trend *trend, double *levels, unsigned count);

char *sparkline_text(const struct trend *trend, unsigned width, bool unicode);
