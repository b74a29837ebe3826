/* Lets further draws overrule the first, and says what luck did. */
#include "compare/verdict/count_rule.h"
#include "compare/verdict/draw_rule.h"
#include "compare/verdict/judge.h"
#include "compare/wording.h"

/* A fall that cannot fail the row is not worth more draws than this. */
#define MOST_DRAWS_FOR_FALL 16

static bool is_drawn(const struct row *row, const struct change *change)
{
    return change->kind == METRIC_COUNT && !isnan(change->difference) && count_is_simulated(change->metric) &&
           row->old->stability == STABILITY_EXACT && row->new->stability == STABILITY_EXACT;
}

static struct threshold threshold_of(const struct change *change, const struct judge *judge)
{
    struct threshold threshold = thresholds_get(judge->thresholds, change->metric);
    return change->collapsed ? (struct threshold){.gates = true, .fraction = change->threshold} : threshold;
}

/* The old side is brought to the unit of the new one, which the difference is in. */
static struct luck luck_of(const struct row *row, const struct change *change, const struct judge *judge, double risk)
{
    if (!is_drawn(row, change))
        return (struct luck){0};
    return luck_judge(draws_of(result_count(row->old, change->metric), change->old.value),
                      draws_of(result_count(row->new, change->metric), change->new.value), threshold_of(change, judge),
                      risk);
}

static double fraction_of(const struct change *change, double difference)
{
    double fraction = relative_change(change->old.value, change->old.value + difference);
    return isfinite(fraction) ? fraction : NAN;
}

static void take_luck(struct change *change, const struct luck *luck, bool shows_mean)
{
    change->draws = luck->used;
    change->luck_low = fraction_of(change, luck->least);
    change->luck_high = fraction_of(change, luck->most);
    if (shows_mean) {
        change->averaged = true;
        change->difference = luck->shift.value;
        change->relative =
            (struct estimate){fraction_of(change, luck->shift.value), fraction_of(change, luck->shift.low),
                              fraction_of(change, luck->shift.high)};
        change->within_noise = luck->shift.low < 0 && luck->shift.high > 0;
    }
    if (!luck->verdict)
        return;
    change->verdict = luck->verdict;
    change->reach = luck->reach;
    change->direction = luck->verdict == VERDICT_INCONCLUSIVE ? 0 : luck->reach;
    if (luck->verdict == VERDICT_UNCHANGED && fabs(change->relative.value) > change->threshold)
        change->within_noise |= luck->least < luck->most;
}

static void note_luck(struct row *row, const struct change *change, bool overruled, bool is_wide)
{
    g_autofree char *first = number_percent(relative_change(change->old.value, change->new.value));
    g_autofree char *low = number_percent(change->luck_low), *high = number_percent(change->luck_high);
    g_autofree char *lead = overruled ? g_strdup_printf("%s read %s by luck", change->metric, first)
                                      : g_strdup_printf("luck moves %s", change->metric);
    row_footnote(row, "%s: over %.0f draws of seeds, addresses and collections, its change runs from %s to %s%s", lead,
                 change->draws + 1, low, high,
                 is_wide ? ". That can hide a change of the threshold's size: do more work on more varied keys, or "
                           "keep the collector out (as with GOGC=off)"
                         : "");
}

static void note_failed_draws(struct row *row, const struct result *result, const char *side)
{
    const char *reason = fields_get(result->absent, ALL_DRAWS);
    if (reason)
        row_footnote(row, "luck was not ruled out, since the %s side's draws ended early: %s", side, reason);
}

void judge_draws(struct row *row, const struct judge *judge)
{
    if (!row->old || !row->new)
        return;
    note_failed_draws(row, row->old, "old");
    note_failed_draws(row, row->new, "new");
    g_autofree struct luck *lucks = g_new0(struct luck, row->change_count);
    double risk = count_risk(row, judge, judge->drawn);
    bool shows_means = false, has_regressed = false;
    guint index = 0;
    changes_foreach (change, row) {
        lucks[index] = luck_of(row, change, judge, risk);
        has_regressed |= lucks[index].verdict == VERDICT_REGRESSED;
        shows_means |=
            !luck_is_slight(&lucks[index++], change->old.value, change->new.value, threshold_of(change, judge));
    }
    /* Luck hides nothing in a row that fails anyway. */
    bool wants_note = !has_regressed;
    index = 0;
    changes_foreach (change, row) {
        const struct luck *luck = &lucks[index++];
        if (!luck->used)
            continue;
        struct threshold threshold = threshold_of(change, judge);
        bool overruled = change->reach && luck->verdict == VERDICT_UNCHANGED;
        bool is_wide = luck->verdict && luck->verdict != VERDICT_IMPROVED && threshold.fraction > 0 &&
                       count_reach(change->old.value, change->old.value + luck->most - luck->least, threshold);
        take_luck(change, luck, shows_means);
        if (wants_note && (overruled || is_wide) && !isnan(change->luck_low + change->luck_high)) {
            note_luck(row, change, overruled, is_wide);
            wants_note = false;
        }
    }
}

unsigned draws_wanted(const struct result *old, const struct result *new, const struct rules *rules, unsigned rows)
{
    g_autoptr(GTree) thresholds = thresholds_in_force(new, rules);
    g_autoptr(row) row = row_new(old, new);
    struct judge judge = {.rules = rules, .thresholds = thresholds, .drawn = rows};
    judge_counts(row, &judge);
    double risk = count_risk(row, &judge, rows);
    unsigned wanted = 0;
    changes_foreach (change, row) {
        struct luck luck = luck_of(row, change, &judge, risk);
        double shift =
            relative_change(change->old.value, luck.used ? change->old.value + luck.shift.value : change->new.value);
        if ((luck.used ? luck.reach : change->reach) && rules_accept(rules, new, change->metric, shift))
            continue;
        if (luck.verdict == VERDICT_REGRESSED)
            return 0;
        if (luck.wanted > MOST_DRAWS_FOR_FALL && luck.shift.value < 0 && !rules->two_sided && !rules->strict &&
            !change->collapsed && luck.shift.high < change->threshold * change->old.value)
            luck.wanted = 0;
        unsigned for_limit = draws_wanted_for_limit(new, change->metric);
        wanted = MAX(wanted, MAX(luck.wanted, for_limit));
    }
    return wanted;
}
