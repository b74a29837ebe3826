#include "compare/verdict/count_rule.h"
#include "compare/verdict/draw_rule.h"
#include "compare/verdict/judge.h"
#include "compare/verdict/pair_rule.h"
#include "compare/wording.h"

static const struct count *count_of(const struct result *result, const char *metric)
{
    return result && result->status == STATUS_OK ? result_count(result, metric) : NULL;
}

static struct estimate estimate_count(const struct count *count)
{
    if (!count)
        return NO_ESTIMATE;
    return count->min < count->max ? (struct estimate){count->value, count->min, count->max}
                                   : (struct estimate){count->value, NAN, NAN};
}

static bool comparable(const struct result *old, const struct result *new, const char *metric)
{
    return count_of(old, metric) && count_of(new, metric) &&
           !((old->clock_bound || new->clock_bound) && count_is_simulated(metric));
}

static void compare_count(struct change *change, const struct result *old, const struct result *new,
                          struct threshold threshold, double risk)
{
    const struct count *before = result_count(old, change->metric), *after = result_count(new, change->metric);
    double fraction = relative_change(before->value, after->value);
    change->difference = (double)after->value - before->value;
    change->within_noise = fraction != 0 && !count_surely_moved(old, new, change->metric, risk);
    if (isfinite(fraction))
        change->relative.value = fraction;
    if (before->min > 0 && (before->min < before->max || after->min < after->max)) {
        change->relative.low = relative_change(before->max, after->min);
        change->relative.high = relative_change(before->min, after->max);
    }
    if (!threshold.gates)
        return;

    change->threshold = threshold.fraction;
    change->gates = true;
    change->reach = count_reach(before->value, after->value, threshold);
    change->verdict = judge_count(old, new, change->metric, threshold, risk);
    change->direction = change->within_noise ? 0 : change->reach;
}

double count_risk(const struct row *row, const struct judge *judge, unsigned rows)
{
    const GPtrArray *counts = row_result(row)->counts;
    unsigned judged = 0;
    array_foreach (struct count *count, counts)
        judged += thresholds_get(judge->thresholds, count->name).gates;
    return alarm_risk(judge->rules, rows, judged);
}

static void note_floor(struct row *row, const struct change *change, struct threshold threshold)
{
    if (!change->gates || change->reach ||
        !count_reach(change->old.value, change->new.value, (struct threshold){.fraction = threshold.fraction}))
        return;
    g_autofree char *least = number_brief(threshold.floor, metric_find(change->metric)->unit);
    row_footnote(row, "%s moved by less than %s, which is too little to matter", change->metric, least);
}

static void add_counts(struct row *row, const struct result *side, const struct judge *judge)
{
    double risk = count_risk(row, judge, judge->varying);
    for (guint i = 0; side && i < side->counts->len; i++) {
        const char *metric = ((struct count *)side->counts->pdata[i])->name;
        if (!count_of(side, metric) || row_change(row, metric))
            continue;
        struct change *change = row_add_change(row, metric, METRIC_COUNT);
        change->old = estimate_count(count_of(row->old, metric));
        change->new = estimate_count(count_of(row->new, metric));
        if (!comparable(row->old, row->new, metric))
            continue;
        struct threshold threshold = thresholds_get(judge->thresholds, metric);
        change->collapsed = judge->rules->gate && row->new->gates &&g_str_equal(metric, "Ir") &&
                            relative_change(change->old.value, change->new.value) < COLLAPSE *(1 + ROUNDING_SLACK);
        if (change->collapsed)
            threshold = (struct threshold){.gates = true,
                                           .fraction = fmin(threshold.gates ? threshold.fraction : 1, -COLLAPSE)};
        compare_count(change, row->old, row->new, threshold, risk);
        note_floor(row, change, threshold);
    }
}

void judge_counts(struct row *row, const struct judge *judge)
{
    add_counts(row, row->new, judge);
    add_counts(row, row->old, judge);
}

char *drift_key(const struct result *row, const char *metric)
{
    g_autofree char *key = result_key(row);
    return g_strjoin("\x1f", key, metric, NULL);
}

static const struct drift_origin *origin_of(const struct row *row, const char *metric, const struct rules *rules)
{
    g_autofree char *own = drift_key(row->new, metric), *common = drift_key(row->new, NULL);
    const struct drift_origin *origin = g_hash_table_lookup(rules->drift_origins, own);
    return origin ? origin : g_hash_table_lookup(rules->drift_origins, common);
}

void judge_drift(struct row *row, const struct judge *judge)
{
    const struct rules *rules = judge->rules;
    if (!rules->drift_origins || !row->new)
        return;
    changes_foreach (change, row) {
        const struct drift_origin *origin = origin_of(row, change->metric, rules);
        if (!origin || isnan(change->difference) || !comparable(origin->row, row->new, change->metric))
            continue;
        g_autoptr(result) first = result_scaled_like(origin->row, row->new);
        change->drift_commit = origin->commit;
        if (!row->drift_commit || g_str_equal(change->metric, "Ir")) {
            g_free(row->drift_commit);
            row->drift_commit = g_strdup(origin->commit);
        }
        struct threshold limit = {0};
        if (rules->drift_thresholds && fields_get(rules->drift_thresholds, change->metric))
            limit = thresholds_get(rules->drift_thresholds, change->metric);
        struct change total = {.metric = change->metric,
                               .old = estimate_count(count_of(first, change->metric)),
                               .new = change->new,
                               .relative.value = INFINITY};
        compare_count(&total, first, row->new, limit, count_risk(row, judge, judge->varying));
        change->drift = total.relative.value;
        change->drifted = total.verdict == VERDICT_REGRESSED;
        struct luck luck = luck_judge(draws_of(result_count(first, change->metric), total.old.value),
                                      draws_of(result_count(row->new, change->metric), total.new.value), limit,
                                      alarm_risk(rules, 1, 1));
        if (luck.used && total.old.value > 0 && (change->averaged || luck.reach != total.reach || !change->drifted))
            change->drift = luck.shift.value / total.old.value;
        if (luck.verdict)
            change->drifted =
                luck.verdict == VERDICT_REGRESSED || (luck.verdict == VERDICT_INCONCLUSIVE && luck.reach > 0);
    }
}

static struct row *judged_counts(const struct result *old, const struct result *new, const struct rules *rules,
                                 unsigned rows)
{
    g_autoptr(GTree) thresholds = thresholds_in_force(new, rules);
    struct row *row = row_new(old, new);
    judge_counts(row, &(struct judge){.rules = rules, .thresholds = thresholds, .varying = rows});
    return row;
}

bool counts_moved(const struct result *old, const struct result *new, const struct rules *rules)
{
    g_autoptr(row) row = judged_counts(old, new, rules, 1);
    changes_foreach (change, row)
        if (change->verdict > VERDICT_UNCHANGED)
            return true;
    return false;
}

bool counts_settled(const struct result *old, const struct result *new, const struct rules *rules, unsigned rows,
                    bool overtime)
{
    g_autoptr(row) row = judged_counts(old, new, rules, rows);
    return row_is_settled(row, rules, overtime);
}
