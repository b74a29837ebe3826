/* The half of the reader of stacks that adds costs up. The other half knows the syntax. */
#pragma once

#include "parsers/function_name.h"
#include "parsers/profile/stacks.h"

/* A position by name, so that addresses of one line are equal. */
struct position {
    struct call_context *sites; /* in stacks_sum.positions: the innermost, whose callers it is inlined into */
    enum function_piece piece;
};

/* Where the costs under one stack go: a list with an entry for each of its scopes. */
struct target {
    struct scope_sum *scope;
    struct call_context *context; /* NULL for the empty stack */
    struct target *next;
};

struct stacks_sum {
    const GPtrArray *wanted;
    struct contexts *positions; /* has the events */
    int calls_column;
    GHashTable *scopes;
    GHashTable *names;
    GPtrArray *targets;
};

struct stacks_sum *stacks_sum_new(char **events, const GPtrArray *wanted_scopes);
void stacks_sum_free(struct stacks_sum *sum);

/* @sites, outermost first, have their names as a profiler spells them. @outer may be NULL. */
struct position stacks_sum_position(struct stacks_sum *sum, const struct position *outer, const struct site *sites,
                                    guint count);

/* Puts @scope in front of @others, if it is wanted. */
struct target *stacks_sum_root(struct stacks_sum *sum, const char *scope, struct target *others);

struct target *stacks_sum_frame(struct stacks_sum *sum, const struct target *stack, struct position position);
void stacks_sum_add(struct stacks_sum *sum, const struct target *stack, struct position position, const int64_t *costs,
                    int64_t times);

/* See stacks_read(). */
GHashTable *stacks_sum_take(struct stacks_sum *sum);

/* Wraps where a damaged file would overflow; its summary then fails to match. */
static inline void cost_add_times(int64_t *sum, int64_t cost, int64_t times)
{
    *sum = (int64_t)((uint64_t)*sum + (uint64_t)cost * (uint64_t)times);
}
