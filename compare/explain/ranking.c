#include "compare/explain/ranking.h"

#include <math.h>
#include <string.h>

const char *const ranking_names[] = {"self", "inclusive", "calls", "time", NULL};

const double *ranking_values(const struct explanation *explanation, const struct explained_function *function,
                             enum ranking ranking)
{
    switch (ranking) {
    case RANK_SELF:
        return function->self[explanation->metric];
    case RANK_INCLUSIVE:
        return function->inclusive;
    case RANK_CALLS:
        return function->calls;
    default:
        return function->time.mean;
    }
}

bool ranking_possible(const struct explanation *explanation, enum ranking ranking)
{
    const bool possible[] = {explanation->events->len > 0, explanation->has_graph, explanation->has_calls,
                             explanation->sampled_pairs > 0};
    return possible[ranking];
}

enum ranking ranking_or_fallback(const struct explanation *explanation, enum ranking ranking)
{
    if (ranking_possible(explanation, ranking))
        return ranking;
    return ranking_possible(explanation, RANK_SELF) ? RANK_SELF : RANK_TIME;
}

/* Unknown numbers come last. */
static int larger_first(double first, double second)
{
    if (isnan(first) || isnan(second))
        return !!isnan(first) - !!isnan(second);
    return (first < second) - (first > second);
}

int changes_order(const double first[OLD_AND_NEW], const double second[OLD_AND_NEW])
{
    int order = larger_first(fabs(rise(first)), fabs(rise(second)));
    if (!order)
        order = larger_first(rise(first), rise(second));
    return order ? order : larger_first(first[NEW], second[NEW]);
}

/* Sorting these instead of the functions keeps the comparisons within the cache. */
struct rank {
    double values[OLD_AND_NEW];
    bool sure;
    struct explained_function *function;
};

static int rank_order(const void *left, const void *right)
{
    const struct rank *first = left, *second = right;
    int order = first->sure != second->sure ? second->sure - first->sure : changes_order(first->values, second->values);
    return order ? order : strcmp(first->function->name, second->function->name);
}

void explanation_sort(struct explanation *explanation, enum ranking ranking)
{
    ranking = ranking_or_fallback(explanation, ranking);
    GPtrArray *functions = explanation->functions;
    g_autoptr(GArray) ranks = g_array_sized_new(false, false, sizeof(struct rank), functions->len);
    array_foreach (struct explained_function *function, functions) {
        const double *values = ranking_values(explanation, function, ranking);
        struct rank rank = {{values[OLD], values[NEW]}, ranking == RANK_TIME && function->time.sure, function};
        g_array_append_val(ranks, rank);
    }
    g_array_sort(ranks, rank_order);
    for (guint i = 0; i < functions->len; i++)
        functions->pdata[i] = g_array_index(ranks, struct rank, i).function;
}
