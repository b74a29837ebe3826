#include "compare/judge.h"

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

double spread_of_varying(double range, unsigned runs)
{
    bool measured = runs ? runs >= SPREAD_RUNS : range > 0;
    return measured ? range : INFINITY;
}

static double spread(const struct result *result, const struct count *count)
{
    double range = (double)count->max - count->min;
    bool varies = result->stability == STABILITY_VARIES && count_is_simulated(count->name);
    return varies ? spread_of_varying(range, result->count_runs) : range;
}

static bool comparable(const struct result *old, const struct result *new, const char *metric)
{
    return count_of(old, metric) && count_of(new, metric) &&
           !((old->clock_bound || new->clock_bound) && count_is_simulated(metric));
}

static void compare_count(struct change *change, const struct result *old, const struct result *new,
                          struct threshold threshold)
{
    const struct count *before = result_count(old, change->metric), *after = result_count(new, change->metric);
    double fraction = relative_change(before->value, after->value);
    change->difference = (double)after->value - before->value;
    change->within_noise =
        fraction != 0 && fabs(change->difference) <= SPREAD_MARGIN * (spread(old, before) + spread(new, after));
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
    if (fabs(fraction) <= threshold.fraction * (1 + ROUNDING_SLACK)) {
        change->verdict = VERDICT_UNCHANGED;
    } else if (change->within_noise) {
        change->verdict = VERDICT_INCONCLUSIVE;
    } else {
        change->direction = fraction > 0 ? 1 : -1;
        change->verdict = fraction > 0 ? VERDICT_REGRESSED : VERDICT_IMPROVED;
    }
}

static void add_counts(struct row *row, const struct result *side, const struct judge *judge)
{
    for (guint i = 0; side && i < side->counts->len; i++) {
        const char *metric = ((struct count *)side->counts->pdata[i])->name;
        if (!count_of(side, metric) || row_change(row, metric))
            continue;
        struct change *change = row_add_change(row, metric, METRIC_COUNT);
        change->old = estimate_count(count_of(row->old, metric));
        change->new = estimate_count(count_of(row->new, metric));
        if (comparable(row->old, row->new, metric))
            compare_count(change, row->old, row->new, thresholds_get(judge->thresholds, metric));
        if (change->verdict == VERDICT_INCONCLUSIVE)
            row_note(row, "a count is past its threshold, but not clearly beyond its spread over %d runs or more",
                     SPREAD_RUNS);
    }
}

void judge_counts(struct row *row, const struct judge *judge)
{
    add_counts(row, row->new, judge);
    add_counts(row, row->old, judge);
}

void judge_drift(struct row *row, const struct judge *judge)
{
    const struct rules *rules = judge->rules;
    if (!rules->drift_origins || !row->new)
        return;
    g_autofree char *key = result_key(row->new);
    const struct drift_origin *origin = g_hash_table_lookup(rules->drift_origins, key);
    if (!origin)
        return;

    row->drift_commit = g_strdup(origin->commit);
    changes_foreach (change, row) {
        if (isnan(change->difference) || !comparable(origin->row, row->new, change->metric))
            continue;
        struct threshold limit = {0};
        if (rules->drift_thresholds && fields_get(rules->drift_thresholds, change->metric))
            limit = thresholds_get(rules->drift_thresholds, change->metric);
        struct change total = {.metric = change->metric, .relative.value = INFINITY};
        compare_count(&total, origin->row, row->new, limit);
        change->drift = total.relative.value;
        change->drifted = total.verdict == VERDICT_REGRESSED;
    }
}

bool counts_moved(const struct result *old, const struct result *new, const struct rules *rules)
{
    g_autoptr(GTree) thresholds = thresholds_in_force(new, rules);
    g_autoptr(row) row = row_new(old, new);
    judge_counts(row, &(struct judge){.rules = rules, .thresholds = thresholds});
    changes_foreach (change, row)
        if (change->verdict > VERDICT_UNCHANGED)
            return true;
    return false;
}
