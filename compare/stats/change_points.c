/* At each gap, a z-test between the windows on either side of it, on values that a median of three has cleaned. */
#include "compare/stats/change_points.h"

#include "compare/stats/order.h"

#include <math.h>

#define WINDOW 8
#define LOOKAHEAD 4

/* In a shorter series, noise cannot be told from steps. */
#define FEWEST_FOR_NOISE 6
#define NOISE_SAMPLE 511

/* The median distance between two normal values, in standard deviations. */
#define MEDIAN_DISTANCE 0.9539

/* The largest of n normal values lies near sqrt(2 ln n) deviations; a step must be this much further out. */
#define MARGIN 1.5

/* A place stays in the range until it is e^5 times less likely than the best one. */
#define LIKELIHOOD_LIMIT 5

struct search {
    const double *values;
    double *sums; /* of the first i cleaned values */
    unsigned count;
    unsigned start; /* of the present level */
    double noise;
};

static double noise_of(const double *values, unsigned count)
{
    if (count < FEWEST_FOR_NOISE)
        return 0;
    double distances[NOISE_SAMPLE];
    unsigned taken = MIN(count - 1, NOISE_SAMPLE);
    for (unsigned i = 0; i < taken; i++) {
        size_t at = (size_t)i * (count - 1) / taken;
        distances[i] = fabs(values[at + 1] - values[at]);
    }
    return median(distances, taken) / MEDIAN_DISTANCE;
}

static double *cleaned_sums(const double *values, unsigned count)
{
    double *sums = g_new0(double, count + 1);
    for (unsigned i = 0; i < count; i++) {
        double value = values[i];
        if (i && i + 1 < count)
            value = CLAMP(value, MIN(values[i - 1], values[i + 1]), MAX(values[i - 1], values[i + 1]));
        sums[i + 1] = sums[i] + value;
    }
    return sums;
}

static unsigned size_before(const struct search *search, unsigned cut)
{
    return MIN(cut - search->start, WINDOW);
}

static unsigned size_after(const struct search *search, unsigned cut)
{
    return MIN(search->count - cut, WINDOW);
}

/* The square of the z-score for a level that starts at @cut, times the variance. */
static double score(const struct search *search, unsigned cut)
{
    const double *sum = search->sums + cut;
    int before = size_before(search, cut), after = size_after(search, cut);
    double weighted = (sum[after] - *sum) * before - (*sum - sum[-before]) * after;
    return weighted * weighted / (before * after * (before + after));
}

static unsigned best_cut_from(const struct search *search, unsigned best)
{
    for (unsigned cut = best + 1; cut <= best + LOOKAHEAD && cut < search->count; cut++)
        if (score(search, cut) > score(search, best) * (1 + 1e-9))
            best = cut;
    return best;
}

static double level(const double *values, unsigned count)
{
    g_autofree double *copy = g_memdup2(values, count * sizeof *values);
    return median(copy, count);
}

/* How many of @most values, from @nearest on in steps of @direction, might belong to the level @other after all. */
static unsigned doubtful(const struct search *search, unsigned nearest, int direction, unsigned most, double own,
                         double other)
{
    double evidence = 0;
    unsigned count = 0;
    for (const double *value = search->values + nearest; count < most; count++, value += direction) {
        evidence += pow(*value - other, 2) - pow(*value - own, 2);
        if (evidence >= 2 * LIKELIHOOD_LIMIT * search->noise * search->noise)
            break;
    }
    return count;
}

static struct change_point describe(const struct search *search, unsigned cut)
{
    unsigned left = size_before(search, cut), right = size_after(search, cut);
    double before = level(search->values + cut - left, left), after = level(search->values + cut, right);
    return (struct change_point){cut - 1 - doubtful(search, cut - 1, -1, left - 1, before, after),
                                 cut + doubtful(search, cut, 1, right - 1, after, before), before, after};
}

GArray *change_points_find(const double *values, unsigned count, double least)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct change_point));
    g_autofree double *sums = cleaned_sums(values, count);
    struct search search = {values, sums, count, 0, noise_of(values, count)};
    double limit = MAX(pow((sqrt(2 * log(MAX(count, 1))) + MARGIN) * search.noise, 2), least * least / 4);
    for (unsigned cut = 1; cut < count; cut++) {
        if (score(&search, cut) <= limit)
            continue;
        cut = best_cut_from(&search, cut);
        struct change_point point = describe(&search, cut);
        if (fabs(point.after - point.before) >= least) {
            g_array_append_val(found, point);
            search.start = cut;
        }
    }
    return found;
}
