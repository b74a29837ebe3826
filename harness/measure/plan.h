/* What one call of measure() is to do. */
#pragma once

#include "harness/measure/side.h"

struct plan {
    struct side *old; /* NULL for one side alone */
    struct side *new;
    unsigned phases; /* of these, a side gets those that it wants and that no earlier call has done */
    const struct stopping_rule *stopping; /* needed if both sides are counted or timed */
};

#define PLAN_ALONE(side) (&(struct plan){.new = (side), .phases = ALL_PHASES})
