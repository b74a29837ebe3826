#pragma once

#include "compare/verdict/comparison.h"
#include "harness/measure/side.h"

/*
 * Runs each regressed benchmark of @comparison once more on both sides, and attaches to its row the few functions
 * that account for the change. It uses counts where they rose, and else samples. Changes no verdict: if that run
 * fails, the row gets a note. Both sides are built; their results may have gone to @comparison.
 *
 * Rows explained by counts get a flame graph too. With @all_changes, improved and accepted rows are explained as well.
 */
void comparison_name_culprits(struct comparison *comparison, struct side *old, struct side *new, bool all_changes);
