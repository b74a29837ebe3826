#include "harness/tally/stacks/contexts.h"

#include "harness/tally/stacks/code.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/stacks/table.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

static struct context *contexts;
static UInt end = 1, room, most;
static UInt other_callers;

/* By parent and position. A call that folds leads to a context that has another parent. */
static struct table callees;

void contexts_start(UInt limit)
{
    most = limit;
    other_callers = position_of_label("other callers");
}

static UInt add(struct context context)
{
    if (end >= room) {
        room = 2 * end;
        contexts = VG_(realloc)("tally.contexts", contexts, room * sizeof *contexts);
    }
    contexts[end] = context;
    return end++;
}

UInt contexts_add_root(Bool has_callers)
{
    return add((struct context){.root = end, .is_first = True, .is_leaf = !has_callers});
}

static UInt child_of(UInt parent, UInt position, UInt function)
{
    ULong *child = table_at(&callees, key_of_pair(parent, position));
    if (!*child) {
        UInt same = parent;
        while (same && contexts[same].function != function)
            same = contexts[same].parent;
        struct context context = {
            parent, position, function, contexts[parent].root, position, code_interest(position), .is_first = !same};
        if (!context.interest || context.interest < contexts[parent].interest) {
            context.anchor = contexts[parent].anchor;
            context.interest = contexts[parent].interest;
        }
        *child = add(context);
    }
    return *child;
}

UInt contexts_rest(UInt context, Bool keeps_anchor)
{
    UInt root = contexts[context].root, anchor = contexts[context].anchor;
    UInt rest = contexts[root].is_leaf ? root : child_of(root, other_callers, other_callers);
    return keeps_anchor && anchor ? child_of(rest, anchor, anchor) : rest;
}

/* Recursion goes back to where @function last called, unless a function would be lost from the stack on the way. So
 * each function's inclusive cost stays exact. */
static UInt fold(UInt from, UInt function)
{
    for (const struct context *caller = &contexts[from];; caller = &contexts[caller->parent]) {
        if (caller->function == function)
            return caller->parent;
        if (caller->is_first)
            return from;
    }
}

UInt contexts_enter(UInt from, UInt position, UInt function)
{
    ULong key = key_of_pair(from, position);
    UInt callee = contexts[from].is_leaf ? from : table_get(&callees, key);
    if (callee)
        return callee;
    if (callees.count >= most && code_interest(position) >= VG_MAX(contexts[from].interest, 1))
        return child_of(contexts_rest(from, False), position, position);
    if (callees.count >= most)
        return contexts_rest(from, True);
    callee = child_of(fold(from, function), position, function);
    *table_at(&callees, key) = callee;
    return callee;
}

const struct context *context_get(UInt number)
{
    return &contexts[number];
}

UInt contexts_end(void)
{
    return end;
}
