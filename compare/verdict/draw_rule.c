#include "compare/verdict/draw_rule.h"

#include "compare/stats/student.h"
#include "compare/verdict/count_rule.h"
#include "compare/verdict/judge.h"

/* The numbers of draws at which a decision is tried. They share the risk. */
static const unsigned looks[] = {2, 4, 6, ASSURED_DRAWS, 12, 16, 24, 32, 48, 64};
enum { LOOKS = G_N_ELEMENTS(looks) };

/* Luck can hide a change as well as make one, so this share of the threshold already asks for a look. */
#define PROMPTING_SHARE 0.25

/* Within this share of the threshold, the mean decides on which side of it a shift is. */
#define INDIFFERENCE 0.25

/*
 * Wald's sequential test of no shift against one of 0.9 standard deviations, which the last looks would be sure of. It
 * gives up on such a shift in about 1 case of 25.
 */
#define FUTILE_MEAN 0.45
#define FUTILE_LEAD 3.0

/* Draws that lie within this share of the threshold are as good as equal. */
#define SLIGHT_SHARE 0.1

struct draws draws_of(const struct count *count, double value)
{
    return (struct draws){value, count->draws, count->value ? value / (double)count->value : 1};
}

static unsigned size_of(struct draws draws)
{
    return draws.others ? draws.others->len : 0;
}

static double value_of(struct draws draws, unsigned index)
{
    return (double)g_array_index(draws.others, int64_t, index) * draws.scale;
}

struct look {
    struct luck luck;
    struct mean mean;
    bool apart;
};

static struct look take_look(struct draws old, struct draws new, unsigned size, struct threshold threshold)
{
    g_autofree double *differences = g_new(double, size);
    struct luck luck = {.used = size, .least = new.first - old.first, .most = new.first - old.first};
    double old_least = INFINITY, old_most = 0, new_least = INFINITY, new_most = 0;
    for (unsigned i = 0; i < size; i++) {
        double before = value_of(old, i), after = value_of(new, i);
        differences[i] = after - before;
        luck.least = fmin(luck.least, differences[i]);
        luck.most = fmax(luck.most, differences[i]);
        old_least = fmin(old_least, before);
        old_most = fmax(old_most, before);
        new_least = fmin(new_least, after);
        new_most = fmax(new_most, after);
    }
    struct mean mean = mean_of(differences, size);
    double margin = mean_margin(mean, INTERVAL_RISK / 2);
    luck.shift = (struct estimate){mean.value, mean.value - margin, mean.value + margin};
    luck.reach = count_reach(old.first, old.first + mean.value, threshold);
    return (struct look){luck, mean, new_least > old_most || new_most < old_least};
}

static enum verdict decide(const struct look *look, double allowance, int first_reached, double risk)
{
    unsigned draws = look->luck.used;
    double size = fabs(look->mean.value), margin = mean_margin(look->mean, MISS_RISK);
    bool is_plain = look->apart && look->luck.reach == first_reached;
    if (look->luck.reach && draws >= (is_plain ? FEWEST_IF_APART : FEWEST_IF_MINGLED) &&
        size >= mean_margin(look->mean, risk / LOOKS) && size - margin >= (1 - INDIFFERENCE) * allowance)
        return look->luck.reach > 0 ? VERDICT_REGRESSED : VERDICT_IMPROVED;
    if (!look->luck.reach && (!first_reached || draws >= FEWEST_IF_APART) &&
        size + margin <= (1 + INDIFFERENCE) * allowance)
        return VERDICT_UNCHANGED;
    bool is_futile = draws >= ASSURED_DRAWS && size < look->mean.deviation * (FUTILE_MEAN - FUTILE_LEAD / draws);
    return is_futile ? VERDICT_UNCHANGED : VERDICT_NONE;
}

/* For when there are to be no more draws. */
static enum verdict conclude(const struct look *look, bool first_reached, double risk)
{
    bool is_likely = look->luck.used < ASSURED_DRAWS
                         ? look->luck.reach || first_reached
                         : look->luck.reach && fabs(look->mean.value) >= mean_margin(look->mean, risk);
    return is_likely ? VERDICT_INCONCLUSIVE : VERDICT_UNCHANGED;
}

struct luck luck_judge(struct draws old, struct draws new, struct threshold threshold, double risk)
{
    unsigned size = MIN(size_of(old), size_of(new));
    int first_reached = count_reach(old.first, new.first, threshold);
    struct threshold prompt = {.fraction = PROMPTING_SHARE * threshold.fraction, .floor = threshold.floor};
    if (size < looks[0] && !threshold.gates)
        return (struct luck){0};
    if (size < looks[0])
        return (struct luck){.wanted = first_reached                               ? FEWEST_IF_APART
                                       : count_reach(old.first, new.first, prompt) ? looks[0]
                                                                                   : 0};
    if (!threshold.gates)
        return take_look(old, new, size, threshold).luck;

    struct look look = {0};
    size_t next = 0;
    for (; next < LOOKS && looks[next] <= size && !look.luck.verdict; next++) {
        look = take_look(old, new, looks[next], threshold);
        look.luck.verdict = decide(&look, fmax(threshold.fraction * old.first, threshold.floor), first_reached, risk);
    }
    if (!look.luck.verdict) {
        look.luck.verdict = conclude(&look, first_reached, risk);
        look.luck.wanted = next < LOOKS ? looks[next] : 0;
    }
    /* Metrics that are decided at different looks are still described by the same draws, if those agree. */
    struct luck all = take_look(old, new, size, threshold).luck;
    if (look.luck.verdict == VERDICT_UNCHANGED || all.reach == look.luck.reach) {
        all.verdict = look.luck.verdict;
        all.wanted = look.luck.wanted;
        look.luck = all;
    }
    if (look.luck.verdict == VERDICT_UNCHANGED)
        look.luck.reach = 0;
    return look.luck;
}

bool luck_is_slight(const struct luck *luck, double old, double new, struct threshold threshold)
{
    double slack = SLIGHT_SHARE * fmax(threshold.fraction * old, threshold.floor);
    return !luck->verdict || (luck->reach == count_reach(old, new, threshold) && luck->most - luck->least <= slack);
}
