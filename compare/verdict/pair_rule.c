#include "compare/verdict/pair_rule.h"

#include "compare/verdict/couples.h"
#include "compare/verdict/judge.h"

/* A pair votes for a change only beyond this share of the threshold, so that a tiny bias cannot add up to one. */
#define VOTING_MARGIN 0.2

double alarm_risk(const struct rules *rules, unsigned benchmarks, unsigned judged)
{
    double rate = rules->false_alarm_rate > 0 ? rules->false_alarm_rate : DEFAULT_FALSE_ALARM_RATE;
    return rate / MAX(benchmarks, 1) / MAX(judged, 1);
}

int threshold_reach(double fraction, double threshold)
{
    return (fraction >= threshold - ROUNDING_SLACK) - ((1 + fraction) * (1 + threshold) <= 1 + ROUNDING_SLACK);
}

/* Counting spares most calls the sort. */
bool median_reaches(double *fractions, size_t count, double threshold, int direction)
{
    size_t reaching = 0;
    for (size_t i = 0; i < count; i++)
        reaching += threshold_reach(fractions[i], threshold) == direction;
    return 2 * reaching == count ? threshold_reach(median(fractions, count), threshold) == direction
                                 : 2 * reaching > count;
}

double *pair_changes(const GArray *pairs)
{
    double *fractions = g_new(double, pairs->len);
    for (guint i = 0; i < pairs->len; i++) {
        const struct couple *pair = &g_array_index(pairs, struct couple, i);
        fractions[i] =
            ABS(pair->second - pair->first) < pair->resolution ? 0 : relative_change(pair->first, pair->second);
    }
    return fractions;
}

enum verdict judge_pairs(double *fractions, size_t count, double threshold, double risk)
{
    double margin = threshold * VOTING_MARGIN;
    size_t slower = 0, faster = 0, tolerable = 0;
    for (size_t i = 0; i < count; i++) {
        slower += fractions[i] > margin;
        faster += (1 + fractions[i]) * (1 + margin) < 1;
        tolerable += fractions[i] < threshold;
    }
    if (majority_is_sure(slower, count, risk) && median_reaches(fractions, count, threshold, 1))
        return VERDICT_REGRESSED;
    if (majority_is_sure(faster, count, risk) && median_reaches(fractions, count, threshold, -1))
        return VERDICT_IMPROVED;
    return majority_is_sure(tolerable, count, MISS_RISK) ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
}
