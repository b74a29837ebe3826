#include "compare/stats/student.h"

#include <math.h>
#define MATHLIB_STANDALONE
#include <Rmath.h>
#include <stdbool.h>

struct mean mean_of(const double *values, size_t count)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    double mean = sum / count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return (struct mean){mean, sqrt(squares / (count - 1.0)), count};
}

double mean_margin(struct mean mean, double risk)
{
    return qt(risk, mean.count - 1.0, false, false) * mean.deviation / sqrt(mean.count);
}
