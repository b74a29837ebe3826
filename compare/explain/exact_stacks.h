/* Both sides' contexts as one tree of frames. Nothing is estimated. */
#pragma once

#include "compare/explain/suspects.h"

/*
 * The root stands for the benchmark. A function that calls itself is one frame, and all that lies deeper than
 * STACK_DEPTH_LIMIT is another. The frames' names belong to @explanation.
 */
struct frame *exact_stacks_new(struct explanation *explanation, const struct evidence sides[OLD_AND_NEW],
                               const struct suspects *suspects, const char *metric);
