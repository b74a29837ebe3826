/* Cachegrind's branch predictors. Returns are taken to be predicted always.
 *
 * - A conditional branch has a two-bit saturating counter, chosen by seven bits of its address and
 *   the outcomes of the last seven such branches.
 * - An indirect branch is predicted to go where the last one with the same nine address bits went. */
#pragma once

#include "harness/tally/count/recent.h"

enum { PREDICTOR_HISTORY_MASK = 127, PREDICTOR_STRONGLY_TAKEN = 3 };

/* The counters of the conditional branch at @address, one for each history. */
UChar *predictor_counters(Addr address);

/* Where the predicted target of the indirect branch at @address is kept. */
Addr *predictor_target(Addr address);

/* Learns the outcome @taken, 0 or 1, of the branch that has @counters, and adds to @misses if it was a surprise. */
static inline void predictor_learn(UChar *counters, ULong taken, ULong *misses)
{
    UChar *counter = &counters[recent.history];
    ULong state = *counter;
    recent.history = (recent.history * 2 + taken) & PREDICTOR_HISTORY_MASK;
    if (state == taken * PREDICTOR_STRONGLY_TAKEN)
        return;
    *counter = state + taken * 2 - 1;
    *misses += (state / 2) ^ taken;
}
