#include "compare/explain/formula.h"

#include "parsers/model/metric.h"

static bool add_term(struct formula *formula, const struct profile *profile, const char *event, int weight)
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
    bool found = g_str_equal(event, "est_cycles");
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
