#include "compare/explain/graph.h"

#include "compare/explain/formula.h"

#include <math.h>

struct member {
    struct explained_function *entry;
    struct function_traits traits;
};

static guint edge_hash(const void *key)
{
    const struct explained_edge *edge = key;
    return edge->caller->index * 0x9e3779b1 + edge->callee->index;
}

static gboolean edge_equal(const void *left, const void *right)
{
    const struct explained_edge *first = left, *second = right;
    return first->caller == second->caller && first->callee == second->callee;
}

static void append_edge(GPtrArray **edges, struct explained_edge *edge)
{
    if (!*edges)
        *edges = g_ptr_array_new();
    g_ptr_array_add(*edges, edge);
}

static struct explained_edge *find_edge(struct explanation *explanation, GHashTable *index,
                                        struct explained_function *caller, struct explained_function *callee)
{
    struct explained_edge key = {.caller = caller, .callee = callee};
    struct explained_edge *edge = g_hash_table_lookup(index, &key);
    if (!edge) {
        edge = g_memdup2(&key, sizeof key);
        g_hash_table_add(index, edge);
        g_ptr_array_add(explanation->edges, edge);
        append_edge(&caller->callees, edge);
        append_edge(&callee->callers, edge);
    }
    return edge;
}

/* Callgrind takes a jump to another piece of the same function for a call. */
static bool is_call(const struct member *caller, const struct member *callee)
{
    if (callee->traits.piece == PIECE_COLD)
        return false;
    return !(caller->entry == callee->entry && callee->traits.piece == PIECE_BODY &&
             caller->traits.piece == PIECE_WHOLE);
}

static void add_inclusive(struct explained_function *function, int side, double cost)
{
    function->inclusive[side] = cost + (isnan(function->inclusive[side]) ? 0 : function->inclusive[side]);
}

/*
 * Callgrind keeps a function's outermost activations apart from the deeper ones. The former's own costs and calls
 * hold everything that happens while it is on the stack, once.
 */
static void add_side(struct explanation *explanation, int side, const struct profile *graph,
                     const struct formula *formula, GHashTable *index)
{
    g_autofree struct member *members = g_new(struct member, graph->functions->len);
    for (guint i = 0; i < graph->functions->len; i++) {
        const struct profile_function *function = graph->functions->pdata[i];
        double cost = formula_apply(formula, function->self);
        members[i].entry = explanation_function(explanation, function, &members[i].traits);
        members[i].entry->graph_self[side] += cost;
        if (!members[i].traits.reentered)
            add_inclusive(members[i].entry, side, cost);
    }

    array_foreach (const struct profile_call *call, graph->calls) {
        const struct member *caller = &members[call->caller->index], *callee = &members[call->callee->index];
        double cost = formula_apply(formula, call->inclusive);
        bool inner = caller->entry == callee->entry;
        if (!caller->traits.reentered)
            add_inclusive(caller->entry, side, cost);
        if (inner && !callee->traits.reentered)
            add_inclusive(caller->entry, side, -cost);
        if (inner && !is_call(caller, callee))
            continue;

        struct explained_edge *edge = find_edge(explanation, index, caller->entry, callee->entry);
        if (is_call(caller, callee))
            edge->calls[side] += (double)call->count / formula->divisor;
        if (!inner && !callee->traits.reentered)
            edge->inclusive[side] += cost;
    }
}

struct visit {
    struct explained_function *function;
    guint next;
};

/* Without recursion, since a profile's call chains have no bound. */
static void walk(struct explained_function *start, bool upwards, bool *seen, GPtrArray *finished)
{
    if (seen[start->index])
        return;
    seen[start->index] = true;
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(struct visit));
    g_array_append_vals(path, &(struct visit){start, 0}, 1);
    while (path->len) {
        struct visit *visit = &g_array_index(path, struct visit, path->len - 1);
        GPtrArray *edges = upwards ? visit->function->callers : visit->function->callees;
        if (visit->next == array_length(edges)) {
            g_ptr_array_add(finished, visit->function);
            g_array_set_size(path, path->len - 1);
            continue;
        }
        struct explained_edge *edge = edges->pdata[visit->next++];
        struct explained_function *neighbour = upwards ? edge->caller : edge->callee;
        if (!seen[neighbour->index]) {
            seen[neighbour->index] = true;
            g_array_append_vals(path, &(struct visit){neighbour, 0}, 1);
        }
    }
}

/* The costliest first, so that a cycle is entered where the program entered it. */
static int outermost_first(const void *left, const void *right)
{
    const struct explained_function *first = *(void *const *)left, *second = *(void *const *)right;
    if (!first->callers != !second->callers)
        return first->callers ? 1 : -1;
    double difference = second->inclusive[OLD] + second->inclusive[NEW] - first->inclusive[OLD] - first->inclusive[NEW];
    return (difference > 0) - (difference < 0);
}

GPtrArray *graph_callees_first(const struct explanation *explanation)
{
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    g_ptr_array_extend(starts, explanation->functions, NULL, NULL);
    g_ptr_array_sort(starts, outermost_first);
    g_autofree bool *seen = g_new0(bool, starts->len);
    GPtrArray *order = g_ptr_array_sized_new(starts->len);
    array_foreach (struct explained_function *start, starts)
        walk(start, false, seen, order);
    return order;
}

/* @cycles gives each function's cycle by number; that of @members is @cycle. */
static void bound_cycle(GPtrArray *members, const guint *cycles, guint cycle, int side)
{
    double bound = 0;
    array_foreach (const struct explained_function *function, members) {
        bound += function->graph_self[side];
        array_foreach (const struct explained_edge *edge, function->callees)
            bound += cycles[edge->callee->index] == cycle ? 0 : edge->inclusive[side];
    }
    array_foreach (struct explained_function *function, members)
        function->inclusive[side] = MIN(function->inclusive[side], bound);
}

/*
 * Where a profile does not mark recursion, or several functions share an entry, a way round a cycle counts twice. No
 * function can cost more than its whole cycle does. The cycles are Kosaraju's strongly connected components.
 */
static void bound_cycles(struct explanation *explanation)
{
    g_autoptr(GPtrArray) order = graph_callees_first(explanation);
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    g_autofree bool *seen = g_new0(bool, order->len);
    g_autofree guint *cycles = g_new0(guint, order->len);
    for (guint cycle = order->len; cycle > 0; cycle--) {
        g_ptr_array_set_size(members, 0);
        walk(order->pdata[cycle - 1], true, seen, members);
        array_foreach (struct explained_function *explained_function, members)
            cycles[explained_function->index] = cycle;
        for (int side = OLD; members->len > 1 && side <= NEW; side++)
            bound_cycle(members, cycles, cycle, side);
    }
}

static double calls_to(const struct explained_function *function, int side)
{
    double calls = 0;
    array_foreach (const struct explained_edge *edge, function->callers)
        calls += edge->calls[side];
    return calls;
}

/* Sampling profilers write every edge with "calls=0". */
static bool counts_calls(const struct profile *graph)
{
    array_foreach (struct profile_call *profile_call, graph->calls)
        if (profile_call->count)
            return true;
    return false;
}

static void add_sides(struct explanation *explanation, const struct evidence *sides, const struct formula *formulas)
{
    g_autoptr(GHashTable) index = g_hash_table_new(edge_hash, edge_equal);
    for (int side = OLD; side <= NEW; side++)
        add_side(explanation, side, sides[side].graph, &formulas[side], index);
    array_foreach (struct explained_function *function, explanation->functions)
        for (int side = OLD; side <= NEW; side++)
            add_inclusive(function, side, 0);
    explanation->has_graph = true;
}

void graph_add(struct explanation *explanation, const struct evidence sides[OLD_AND_NEW])
{
    struct formula formulas[OLD_AND_NEW];
    for (int side = OLD; side <= NEW; side++)
        if (!sides[side].graph || sides[side].graph->calls->len == 0 ||
            !formula_find(sides[side].graph, explanation->events->pdata[explanation->metric], &formulas[side]))
            return;

    for (int side = OLD; side <= NEW; side++)
        formulas[side].divisor = evidence_divisor(&sides[side]);
    add_sides(explanation, sides, formulas);
    bound_cycles(explanation);
    if (!sides[NEW].has_stacks) {
        explanation->ungrouped = explanation_new(explanation->title, sides);
        explanation->ungrouped->is_ungrouped = true;
        add_sides(explanation->ungrouped, sides, formulas);
    }

    bool counted = counts_calls(sides[OLD].graph) && counts_calls(sides[NEW].graph);
    array_foreach (struct explained_function *function, explanation->functions) {
        for (int side = OLD; side <= NEW; side++) {
            /* The graph's run may have seen less of a function than the counts' did. */
            double least = function->self[explanation->metric][side];
            function->inclusive[side] = function->unnamed ? NAN : fmax(function->inclusive[side], least);
            if (!function->unnamed && counted && isnan(function->calls[side]))
                function->calls[side] = calls_to(function, side);
        }
    }
    explanation->has_calls |= counted;
}
