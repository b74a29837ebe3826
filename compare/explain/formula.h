/* An event as a weighted sum of a profile's columns: one column, or the several behind est_cycles. */
#pragma once

#include "compare/explain/explanation.h"

#define FORMULA_TERM_LIMIT 16

struct formula {
    int count;
    double divisor;
    struct {
        int column;
        double weight;
    } terms[FORMULA_TERM_LIMIT];
};

/* False if @profile lacks a column that @event needs. */
bool formula_find(const struct profile *profile, const char *event, struct formula *formula);

/* The same for the figures of one side. Without the event, the formula gives 0. */
void formula_for(const struct evidence *side, const char *event, struct formula *formula);

static inline double formula_apply(const struct formula *formula, const int64_t *costs)
{
    double sum = 0;
    for (int i = 0; i < formula->count; i++)
        sum += (double)costs[formula->terms[i].column] * formula->terms[i].weight;
    return sum / formula->divisor;
}
