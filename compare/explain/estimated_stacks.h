/*
 * Call stacks for a profile that has only call edges, as Callgrind's has. An edge knows only its two ends, so a
 * function's costs are shared among its callers in proportion to what each spent in it. Recursion folds into the
 * outermost frame. Nothing is lost: the root holds the sum of all self costs.
 */
#pragma once

#include "compare/explain/explanation.h"

#define FRAME_SHARE_LIMIT 1e-4 /* smaller callees, and those past the depth limit, are gathered in one frame */

/* The root stands for the benchmark. Without a call graph, every function is its child. */
struct frame *estimated_stacks_new(const struct explanation *explanation);
