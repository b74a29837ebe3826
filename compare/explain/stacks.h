/*
 * Call stacks rebuilt from call edges. An edge knows only its two ends, so a function's costs are shared among its
 * callers in proportion to what each spent in it. Recursion folds into the outermost frame. Nothing is lost: the root
 * holds the sum of all self costs.
 */
#ifndef COMPARE_EXPLAIN_STACKS_H
#define COMPARE_EXPLAIN_STACKS_H

#include "compare/explain/explanation.h"

#define STACK_DEPTH_LIMIT 128
#define FRAME_SHARE_LIMIT 1e-4 /* smaller callees, and deeper ones, are gathered in one frame */

struct frame {
    const char *name; /* borrowed from the explanation */
    double self[OLD_AND_NEW], total[OLD_AND_NEW];
    GPtrArray *children; /* struct frame, by name */
};

typedef struct frame frame;

/* The root stands for the benchmark. Without a call graph, every function is its child. */
struct frame *stacks_new(const struct explanation *explanation);

/* Without costs or children. */
struct frame *frame_new(const char *name);
void frame_free(struct frame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(frame, frame_free)

#endif
