#include "compare/verdict/count_rule.h"

#include "compare/stats/ranks.h"
#include "compare/verdict/judge.h"

/* A stored row may claim any number of equal runs. */
#define MOST_RANKED_RUNS 10000

double spread_of_varying(double range, unsigned runs)
{
    bool measured = runs ? runs >= SPREAD_RUNS : range > 0;
    return measured ? range : INFINITY;
}

int count_reach(double old, double new, struct threshold threshold)
{
    bool past = fabs(relative_change(old, new)) > threshold.fraction * (1 + ROUNDING_SLACK);
    return past && fabs(new - old) >= threshold.floor ? (new > old) - (new < old) : 0;
}

static bool varies(const struct result *result, const struct count *count)
{
    return result->stability == STABILITY_VARIES && count_is_simulated(count->name);
}

static double spread(const struct result *result, const struct count *count)
{
    double range = (double)count->max - count->min;
    return varies(result, count) ? spread_of_varying(range, result->count_runs) : range;
}

/* Each run's value plus @shift, or the one value of a count that does not vary. NULL if too few are known. */
static GArray *runs_of(const struct result *result, const char *metric, double shift)
{
    const struct count *count = result_count(result, metric);
    bool constant = count->min == count->max && !varies(result, count);
    unsigned size = count->runs ? count->runs->len : count->min == count->max ? result->count_runs : 0;
    if (!constant && size < SPREAD_RUNS)
        return NULL;
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(double));
    for (unsigned i = 0; i < (constant ? 1 : MIN(size, MOST_RANKED_RUNS)); i++) {
        double value = shift + (count->runs ? g_array_index(count->runs, int64_t, i) : count->value);
        g_array_append_val(runs, value);
    }
    return runs;
}

/* The P-value of @high lying above @low. */
static double chance_of_order(const GArray *low, const GArray *high)
{
    const double *lows = (double *)(void *)low->data, *highs = (double *)(void *)high->data;
    if (low->len > 1 && high->len > 1)
        return rank_sum_p_value(lows, low->len, highs, high->len);
    size_t wins = 0;
    for (guint i = 0; i < low->len; i++)
        for (guint j = 0; j < high->len; j++)
            wins += highs[j] > lows[i];
    return sign_test_p_value(wins, MAX(low->len, high->len));
}

bool count_surely_moved(const struct result *old, const struct result *new, const char *metric, double risk)
{
    const struct count *before = result_count(old, metric), *after = result_count(new, metric);
    if (fabs((double)after->value - before->value) > SPREAD_MARGIN * (spread(old, before) + spread(new, after)))
        return true;
    g_autoptr(GArray) old_runs = runs_of(old, metric, 0), new_runs = runs_of(new, metric, 0);
    if (!old_runs || !new_runs || before->value == after->value)
        return false;

    /* These shares add up to 1 over every number of runs at which the counting could stop. */
    double runs = MAX(old_runs->len, new_runs->len), share = SPREAD_RUNS / (runs * (runs + 1));
    bool rose = after->value > before->value;
    return chance_of_order(rose ? old_runs : new_runs, rose ? new_runs : old_runs) <= risk * share;
}

/* Where the single runs are unknown, the medians have to speak for them. */
static bool stays_within(const struct result *old, const struct result *new, const char *metric,
                         struct threshold threshold)
{
    /* Counts are whole, so half of one more makes a tie count as within. */
    double allowance = fmax(threshold.fraction * result_count(old, metric)->value, threshold.floor) + 0.5;
    g_autoptr(GArray) limits = runs_of(old, metric, allowance), runs = runs_of(new, metric, 0);
    return !limits || !runs || MAX(limits->len, runs->len) == 1 || chance_of_order(runs, limits) <= MISS_RISK;
}

enum verdict judge_count(const struct result *old, const struct result *new, const char *metric,
                         struct threshold threshold, double risk)
{
    int reach = count_reach(result_count(old, metric)->value, result_count(new, metric)->value, threshold);
    if (!reach)
        return stays_within(old, new, metric, threshold) ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
    if (!count_surely_moved(old, new, metric, risk))
        return VERDICT_INCONCLUSIVE;
    return reach > 0 ? VERDICT_REGRESSED : VERDICT_IMPROVED;
}
