/* The few functions that account for a change, the user's own first. */
#pragma once

#include "compare/explain/explanation.h"
#include "compare/explain/sources.h"

/*
 * Fills in the explanation's culprits and its stacks, from the contexts of both sides. Culprits moved in @direction: 1
 * for up, -1 for down, or 0 for the way that the total did. Call it after explanation_add_counts().
 */
void explanation_add_blame(struct explanation *explanation, const struct evidence sides[OLD_AND_NEW],
                           const struct source_root roots[OLD_AND_NEW], int direction);

/*
 * The same for native samples, once their pairs are in. The contexts have one column, which counts samples, and a
 * side's iterations are its samples for each nanosecond of a run. Nothing is blamed for a change that is within noise.
 */
void explanation_blame_time(struct explanation *explanation, const struct evidence sides[OLD_AND_NEW],
                            const struct source_root roots[OLD_AND_NEW], int direction);
