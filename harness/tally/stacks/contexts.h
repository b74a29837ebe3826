/* The tree of calling contexts. A context is a list of callers, each given by the position of its call. Contexts are
 * numbered from 1, each after its parent. */
#pragma once

#include "pub_tool_basics.h"

struct context {
    UInt parent;   /* 0 for a root */
    UInt position; /* of the innermost caller */
    UInt function; /* stands for the function that holds that position */
    UInt root;
    UInt anchor;    /* the position of the innermost of its most telling callers, or 0 */
    UChar interest; /* of that */
    Bool is_first;  /* no caller further out is in that function */
    Bool is_leaf;   /* its callees stay in it */
};

/* @limit bounds the number of contexts, but for one more to each call and root. */
void contexts_start(UInt limit);

/* A new empty stack. Unless it @has_callers, it stays empty. */
UInt contexts_add_root(Bool has_callers);

/* The context of what @from calls at @position, which is in @function. */
UInt contexts_enter(UInt from, UInt position, UInt function);

/* What stands for @context once there is no room to keep it apart. Only its anchor is left, if it @keeps_anchor. */
UInt contexts_rest(UInt context, Bool keeps_anchor);

const struct context *context_get(UInt number);

/* One more than the highest number. */
UInt contexts_end(void);
