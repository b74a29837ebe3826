#include "parsers/model/median.h"

#include <stdlib.h>

static int compare_numbers(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_numbers);
    return values[(count - 1) / 2] / 2 + values[count / 2] / 2;
}

static int compare_counts(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

int64_t median_run(int64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_counts);
    return values[count / 2];
}
