#include "compare/stats/ranks.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#define MATHLIB_STANDALONE
#include <Rmath.h>

#define EXACT_BELOW 50

static int compare_pointed(const void *a, const void *b)
{
    double first = **(double *const *)a, second = **(double *const *)b;
    return (first > second) - (first < second);
}

/* Replaces each value by its rank. Returns the sum of t^3 - t over the groups of t tied values. */
static double rank(double *values, size_t count)
{
    g_autofree double **order = g_new(double *, count);
    for (size_t i = 0; i < count; i++)
        order[i] = &values[i];
    qsort(order, count, sizeof *order, compare_pointed);

    double ties = 0;
    for (size_t start = 0, end; start < count; start = end) {
        for (end = start + 1; end < count && *order[end] == *order[start];)
            end++;
        for (size_t i = start; i < end; i++)
            *order[i] = (start + end + 1) / 2.0;
        ties += pow(end - start, 3) - (end - start);
    }
    return ties;
}

/* How often a value of one list exceeds one of another, with ties as halves, and what chance would make of that. */
struct contest {
    double wins, total, variance;
    bool tied;
};

static struct contest hold_contest(const double *first, size_t first_count, const double *second, size_t second_count)
{
    size_t count = first_count + second_count;
    g_autofree double *ranks = g_new(double, count);
    memcpy(ranks, first, first_count * sizeof *first);
    memcpy(ranks + first_count, second, second_count * sizeof *second);
    double ties = rank(ranks, count);

    struct contest contest = {.total = (double)first_count * second_count, .tied = ties > 0};
    for (size_t i = 0; i < first_count; i++)
        contest.wins += ranks[i] - (i + 1);
    contest.variance = contest.total / 12 * (count + 1 - ties / count / (count - 1));
    return contest;
}

static double chance_of_so_few(struct contest contest)
{
    return contest.variance > 0 ? pnorm(contest.wins + 0.5, contest.total / 2, sqrt(contest.variance), true, false) : 1;
}

double mann_whitney_p_value(const double *first, size_t first_count, const double *second, size_t second_count)
{
    struct contest contest = hold_contest(first, first_count, second, second_count);
    contest.wins = fmin(contest.wins, contest.total - contest.wins);
    if (!contest.tied && MAX(first_count, second_count) < EXACT_BELOW)
        return fmin(1, 2 * pwilcox(contest.wins, first_count, second_count, true, false));
    return fmin(1, 2 * chance_of_so_few(contest));
}

double rank_sum_p_value(const double *low, size_t low_count, const double *high, size_t high_count)
{
    struct contest contest = hold_contest(low, low_count, high, high_count);
    return contest.wins > 0 ? chance_of_so_few(contest) : 1 / choose(low_count + high_count, low_count);
}

double sign_test_p_value(size_t wins, size_t count)
{
    return pbinom(count - wins, count, 0.5, true, false);
}

double pearson_correlation(const double *first, const double *second, size_t count)
{
    /* Measured from the first point, so that a constant list has a variance of exactly 0. */
    double sum_x = 0, sum_y = 0, sum_xx = 0, sum_yy = 0, sum_xy = 0;
    for (size_t i = 0; i < count; i++) {
        double x = first[i] - first[0], y = second[i] - second[0];
        sum_x += x;
        sum_y += y;
        sum_xx += x * x;
        sum_yy += y * y;
        sum_xy += x * y;
    }
    double scale = sqrt((count * sum_xx - sum_x * sum_x) * (count * sum_yy - sum_y * sum_y));
    return scale > 0 ? CLAMP((count * sum_xy - sum_x * sum_y) / scale, -1, 1) : NAN;
}

double spearman_correlation(const double *first, const double *second, size_t count)
{
    g_autofree double *first_ranks = g_memdup2(first, count * sizeof *first);
    g_autofree double *second_ranks = g_memdup2(second, count * sizeof *second);
    rank(first_ranks, count);
    rank(second_ranks, count);
    return pearson_correlation(first_ranks, second_ranks, count);
}

double correlation_p_value(double correlation, size_t count)
{
    double freedom = count - 2.0;
    return 2 * pt(-fabs(correlation) * sqrt(freedom / (1 - correlation * correlation)), freedom, true, false);
}
