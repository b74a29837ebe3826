#include "compare/stats/ranks.h"
#include "compare/verdict/couples.h"
#include "compare/verdict/judge.h"
#include "compare/verdict/pair_rule.h"

/* Where no sample is judged, this many pairs give a median and an interval to look at. */
#define UNJUDGED_PAIRS 10

static const struct series *series_of(const struct result *result, const char *metric)
{
    return result && result->status == STATUS_OK ? result_series(result, metric) : NULL;
}

/* Before any sample is taken, every metric that may turn up counts. */
static unsigned judged_metrics(const struct result *row, GTree *thresholds)
{
    unsigned judged = 0;
    array_foreach (struct series *series, row->samples)
        judged += thresholds_get(thresholds, series->name).gates;
    for (size_t i = 0; !row->samples->len && i < metric_count; i++)
        judged += metrics[i].kind == METRIC_SAMPLE && thresholds_get(thresholds, metrics[i].name).gates;
    return judged;
}

unsigned pairs_needed(const struct result *row, const struct rules *rules, unsigned benchmarks)
{
    g_autoptr(GTree) thresholds = thresholds_in_force(row, rules);
    unsigned judged = row->gates ? judged_metrics(row, thresholds) : 0;
    return judged ? fewest_sure_votes(alarm_risk(rules, benchmarks, judged)) : 0;
}

bool pairs_settled(const struct result *old, const struct result *new, const struct rules *rules, unsigned benchmarks)
{
    g_autoptr(GTree) thresholds = thresholds_in_force(new, rules);
    double risk = alarm_risk(rules, benchmarks, judged_metrics(new, thresholds));
    unsigned most_samples = 0, judged = 0, settled = 0;
    array_foreach (const struct series *after, new->samples) {
        const struct series *before = series_of(old, after->name);
        struct threshold threshold = thresholds_get(thresholds, after->name);
        most_samples = MAX(most_samples, after->values->len);
        if (!before || !threshold.gates)
            continue;

        g_autoptr(GArray) pairs = couples_of_pairs(before, after);
        g_autofree double *fractions = pair_changes(pairs);
        enum verdict verdict = judge_pairs(fractions, pairs->len, threshold.fraction, risk);
        if (verdict == VERDICT_REGRESSED && !rules_accept(rules, new, after->name, median(fractions, pairs->len)))
            return true;
        judged++;
        /* A likely speed-up goes on until it is sure. */
        settled += verdict == VERDICT_IMPROVED || verdict == VERDICT_REGRESSED ||
                   (verdict == VERDICT_UNCHANGED && !median_reaches(fractions, pairs->len, threshold.fraction, -1));
    }
    return judged ? settled == judged : most_samples >= UNJUDGED_PAIRS;
}

static struct estimate estimate_taking(double *values, size_t count)
{
    struct estimate estimate = median_with_interval(values, count);
    g_free(values);
    return estimate;
}

static struct estimate estimate_series(struct row *row, const struct series *series)
{
    if (!series)
        return NO_ESTIMATE;
    g_autoptr(GArray) runs = couples_of_runs(series, series);
    if (couples_keep_one_machine(runs))
        row_footnote(row, "samples come from several machines; those of the one that took most are shown");
    return estimate_taking(couples_firsts(runs), runs->len);
}

static void compare_pairs(struct row *row, struct change *change, GArray *pairs, const struct judge *judge, double risk)
{
    if (couples_keep_one_class(pairs, judge->new_machines))
        row_footnote(row, "pairs come from unlike machines; only the class that took most is compared");
    g_autofree double *fractions = pair_changes(pairs);
    change->pairs = pairs->len;
    change->relative = median_with_interval(fractions, pairs->len);
    change->within_noise = !(change->relative.low > 0 || change->relative.high < 0);
    if (!isnan(change->threshold)) {
        change->verdict = judge_pairs(fractions, pairs->len, change->threshold, risk);
        change->direction = (change->verdict == VERDICT_REGRESSED) - (change->verdict == VERDICT_IMPROVED);
        change->reach = threshold_reach(change->relative.value, change->threshold);
        change->gates = true;
    }

    couples_keep_one_machine(pairs);
    change->old = estimate_taking(couples_firsts(pairs), pairs->len);
    change->new = estimate_taking(couples_seconds(pairs), pairs->len);
}

/* Without the hashes, which would tell a reader nothing. NULL if the machine is not described. */
static GTree *copy_machine(const GArray *runs, GHashTable *machines)
{
    const char *machine = g_array_index(runs, struct couple, 0).machine;
    GTree *fields = machine && machines ? g_hash_table_lookup(machines, machine) : NULL;
    if (!fields)
        return NULL;
    GTree *copy = fields_copy(fields);
    fields_set(copy, "class", NULL);
    fields_set(copy, "id", NULL);
    return copy;
}

/* Narrows each side to one machine, the same if they share one. Returns how the two differ, or NULL. */
static char *choose_machines(GArray *old, GArray *new, const struct judge *judge)
{
    couples_keep_shared_machines(new, old);
    couples_keep_one_machine(new);
    bool shared = couples_keep_shared_machines(old, new);
    couples_keep_one_machine(old);

    g_autoptr(GTree) before = copy_machine(old, judge->old_machines), after = copy_machine(new, judge->new_machines);
    const char *field = before && after ? fields_difference(before, after) : NULL;
    if (field)
        return describe_difference(field, fields_get(before, field), fields_get(after, field));
    return shared ? NULL
                  : describe_difference("machine", g_array_index(old, struct couple, 0).machine,
                                        g_array_index(new, struct couple, 0).machine);
}

static void judge_stored(struct change *change, bool gates, double risk)
{
    int direction = threshold_reach(change->relative.value, change->threshold);
    change->gates = gates;
    change->reach = direction;
    change->direction = change->within_noise ? 0 : direction;
    if (!direction)
        change->verdict = VERDICT_UNCHANGED;
    else if (gates && change->p_value <= risk)
        change->verdict = direction > 0 ? VERDICT_REGRESSED : VERDICT_IMPROVED;
    else
        change->verdict = VERDICT_INCONCLUSIVE;
}

static void compare_stored(struct row *row, struct change *change, const struct judge *judge, double risk)
{
    const struct series *old = series_of(row->old, change->metric), *new = series_of(row->new, change->metric);
    g_autoptr(GArray) old_runs = couples_of_runs(old, old);
    g_autoptr(GArray) new_runs = couples_of_runs(new, new);
    g_autofree char *difference = choose_machines(old_runs, new_runs, judge);
    g_autofree double *before = couples_firsts(old_runs), *after = couples_firsts(new_runs);

    change->old = median_with_interval(before, old_runs->len);
    change->new = median_with_interval(after, new_runs->len);
    change->relative = (struct estimate){relative_change(change->old.value, change->new.value),
                                         relative_change(change->old.high, change->new.low),
                                         relative_change(change->old.low, change->new.high)};
    change->p_value = mann_whitney_p_value(before, old_runs->len, after, new_runs->len);
    change->within_noise = change->p_value > INTERVAL_RISK;
    if (isnan(change->threshold))
        return;

    bool asked_to_gate = judge->rules->gate_stored_times;
    judge_stored(change, asked_to_gate && !difference, risk);
    if (difference && asked_to_gate)
        row_fail(row, "times from different machines cannot gate: %s", difference);
    else if (difference)
        row_footnote(row, "times come from different machines: %s", difference);
    else if (change->gates && change->verdict == VERDICT_INCONCLUSIVE && change->reach < 0)
        row_footnote(row, "the medians differ, but the samples are too few or too noisy to be sure");
}

static void compare_series(struct row *row, struct change *change, const struct judge *judge, double risk)
{
    struct threshold threshold = thresholds_get(judge->thresholds, change->metric);
    change->threshold = threshold.gates ? threshold.fraction : NAN;
    g_autoptr(GArray) pairs =
        couples_of_pairs(series_of(row->old, change->metric), series_of(row->new, change->metric));
    if (pairs->len)
        compare_pairs(row, change, pairs, judge, risk);
    else
        compare_stored(row, change, judge, risk);

    change->difference = change->new.value - change->old.value;
    if (isinf(change->relative.value))
        change->relative = NO_ESTIMATE;
    if (!isfinite(change->relative.low + change->relative.high))
        change->relative.low = change->relative.high = NAN;
}

static void add_samples(struct row *row, const struct result *side, const struct judge *judge, double risk)
{
    for (guint i = 0; side && i < side->samples->len; i++) {
        const char *metric = ((struct series *)side->samples->pdata[i])->name;
        if (!series_of(side, metric) || row_change(row, metric))
            continue;
        const struct series *old = series_of(row->old, metric), *new = series_of(row->new, metric);
        struct change *change = row_add_change(row, metric, METRIC_SAMPLE);
        change->scaled = (old && old->running < 1) || (new &&new->running < 1);
        if (old && new && !g_strcmp0(old->scope, new->scope)) {
            compare_series(row, change, judge, risk);
            continue;
        }
        change->old = estimate_series(row, old);
        change->new = estimate_series(row, new);
        if (old && new)
            row_footnote(row, "%s is not compared: only one side includes the kernel's share", metric);
    }
}

void judge_samples(struct row *row, const struct judge *judge)
{
    double risk = alarm_risk(judge->rules, judge->benchmarks, judged_metrics(row_result(row), judge->thresholds));
    add_samples(row, row->new, judge, risk);
    add_samples(row, row->old, judge, risk);
}

bool pairs_settled_in_overtime(const struct result *old, const struct result *new, const struct rules *rules,
                               unsigned benchmarks)
{
    g_autoptr(GTree) thresholds = thresholds_in_force(new, rules);
    g_autoptr(row) row = row_new(old, new);
    judge_samples(row, &(struct judge){.rules = rules, .thresholds = thresholds, .benchmarks = benchmarks});
    return row_is_settled(row, rules, true);
}
