/* Cachegrind's branch predictors. Returns are taken to be predicted always.
 *
 * - A conditional branch has a two-bit saturating counter, chosen by seven bits of its address and
 *   the outcomes of the last seven such branches.
 * - An indirect branch is predicted to go where the last one with the same nine address bits went. */
#pragma once

#include "pub_tool_basics.h"

enum { PREDICTOR_ROWS = 128, PREDICTOR_HISTORY_MASK = 127, PREDICTOR_STRONGLY_TAKEN = 3 };

extern UChar predictor_rows[PREDICTOR_ROWS][PREDICTOR_HISTORY_MASK + 1];

/* What the predictors know of the branch at @address. */
UInt predictor_site(Addr address);

/* The counters of the conditional branch at @site, one for each history. */
static inline UChar *predictor_counters(UInt site)
{
    return predictor_rows[site % PREDICTOR_ROWS];
}

/* Where the predicted target of the indirect branch at @site is kept. */
Addr *predictor_target(UInt site);
