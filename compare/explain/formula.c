#include "compare/explain/formula.h"

#include "parsers/model/metric.h"

static bool add_term(struct formula *formula, const struct profile *profile, const char *event, double weight)
{
    int column = profile_event(profile, event);
    if (column < 0 || formula->count == FORMULA_TERM_LIMIT)
        return false;
    formula->terms[formula->count].column = column;
    formula->terms[formula->count++].weight = weight;
    return true;
}

bool formula_find(const struct profile *profile, const char *event, struct formula *formula)
{
    *formula = (struct formula){.divisor = 1};
    if (add_term(formula, profile, event, 1))
        return true;
    if (g_str_equal(event, "est_wall_ns"))
        return add_term(formula, profile, SIXTEENTHS_EVENT, 1 / MODEL_CYCLES_PER_NANOSECOND / 16) &&
               add_term(formula, profile, "wait_ns", 1);
    bool found = g_str_equal(event, "est_cycles");
    if (found && add_term(formula, profile, SIXTEENTHS_EVENT, 1.0 / 16))
        return true;
    for (size_t i = 0; found && i < metric_count; i++)
        if (metrics[i].cycle_weight)
            found = add_term(formula, profile, metrics[i].name, metrics[i].cycle_weight);
    return found;
}

void formula_for(const struct evidence *side, const char *event, struct formula *formula)
{
    if (!formula_find(side->counts, event, formula))
        formula->count = 0;
    formula->divisor = evidence_divisor(side);
}
