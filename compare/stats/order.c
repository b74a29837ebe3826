#include "compare/stats/order.h"

#include <math.h>

#define MATHLIB_STANDALONE
#include <Rmath.h>

bool majority_is_sure(size_t votes, size_t total, double risk)
{
    return 2 * votes > total && (total + 1) * dbinom(votes, total, 0.5, false) <= risk;
}

unsigned fewest_sure_votes(double risk)
{
    unsigned votes = 1;
    while (!majority_is_sure(votes, votes, risk))
        votes++;
    return votes;
}

struct estimate median_with_interval(double *values, size_t count)
{
    struct estimate estimate = {median(values, count), NAN, NAN};
    for (size_t votes = count / 2 + 1; votes <= count; votes++)
        if (majority_is_sure(votes, count, INTERVAL_RISK))
            return (struct estimate){estimate.value, values[count - votes], values[votes - 1]};
    return estimate;
}
