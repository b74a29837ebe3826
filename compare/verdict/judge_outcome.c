#include "compare/verdict/judge.h"
#include "compare/wording.h"

static void offer_trailer(struct row *row, const struct rules *rules, const char *metric, double fraction)
{
    g_autofree char *trailer = rules->gate ? acceptance_trailer(row_result(row), metric, fraction) : NULL;
    if (trailer && !g_ptr_array_find_with_equal_func(row->trailers, trailer, g_str_equal, NULL))
        g_ptr_array_add(row->trailers, g_steal_pointer(&trailer));
}

static bool share_trailer(const struct change *a, const struct change *b)
{
    const struct metric *first = metric_find(a->metric), *second = metric_find(b->metric);
    return a == b || (first && second && first->is_time && second->is_time);
}

/* A bound that should hold when the change is measured again: the far end of its interval, or its drift. */
static double bound_for(const struct row *row, const struct change *change)
{
    bool fell = change_fraction(change) < 0 && !change->drifted;
    double bound = change->drifted ? change->drift : 0;
    changes_foreach (other, row)
        if (share_trailer(change, other) && !isnan(other->difference))
            bound = fell ? fmin(bound, fmin(change_fraction(other), other->relative.low))
                         : fmax(bound, fmax(change_fraction(other), other->relative.high));
    return bound;
}

/* A trailer for est_cycles accepts as much in est_wall_ns. Trailers go up to the next whole percent. */
static bool goes_with_work(const struct row *row, const struct change *change)
{
    const struct change *work = g_str_equal(change->metric, "est_wall_ns") ? row_change(row, "est_cycles") : NULL;
    return work && work->verdict == VERDICT_REGRESSED && bound_for(row, change) > 0 &&
           100 * bound_for(row, change) <= ceil(100 * bound_for(row, work));
}

static bool fall_fails(const struct change *change, const struct rules *rules)
{
    return rules->two_sided || change->collapsed;
}

void note_collapse(struct row *row)
{
    row_footnote(
        row,
        "a fall of more than %.0f%% in Ir has to be accepted, since it mostly means that the benchmark stopped "
        "running: a filter that matches nothing, or a function that was inlined",
        -COLLAPSE * 100);
}

/* Undecided, with its median past its threshold in a direction that would fail. */
static bool is_suspect(const struct change *change, const struct rules *rules)
{
    return change->gates && change->verdict == VERDICT_INCONCLUSIVE &&
           (change->reach > 0 || (change->reach < 0 && fall_fails(change, rules)));
}

bool row_is_settled(const struct row *row, const struct rules *rules, bool overtime)
{
    bool open = false;
    changes_foreach (change, row) {
        if (!change->gates || (change->reach && rules_accept(rules, row->new, change->metric, change_fraction(change))))
            continue;
        if (change->verdict == VERDICT_REGRESSED)
            return true;
        open |= overtime ? row->new->gates &&is_suspect(change, rules) : change->verdict == VERDICT_INCONCLUSIVE;
    }
    return !open;
}

/* Returns what @change alone would do to the comparison. */
static enum overall settle_change(struct row *row, struct change *change, const struct rules *rules)
{
    bool moved =
        change->verdict == VERDICT_REGRESSED || (fall_fails(change, rules) && change->verdict == VERDICT_IMPROVED);
    bool doubted = rules->strict && change->verdict == VERDICT_INCONCLUSIVE;
    if (!change->gates || !(moved || doubted || is_suspect(change, rules)))
        return OVERALL_PASS;
    if (rules_accept(rules, row->new, change->metric, change_fraction(change))) {
        change->verdict = VERDICT_ACCEPTED;
        return OVERALL_PASS;
    }
    if (change->collapsed && moved) {
        change->verdict = VERDICT_INCONCLUSIVE;
        note_collapse(row);
    } else if (change->verdict == VERDICT_IMPROVED) {
        row_footnote(row, "the gate is two-sided, so an improvement past a threshold has to be accepted too");
    }
    return moved || doubted ? OVERALL_REGRESSED : OVERALL_ERROR;
}

static void note_undecided(struct row *row, const struct rules *rules)
{
    changes_foreach (change, row)
        if (is_suspect(change, rules))
            row_footnote(row,
                         "the median of %s is past its threshold, but the runs are too few or too noisy to decide: "
                         "steady the benchmark, or widen the threshold",
                         change->metric);
}

/* Returns whether the drift of @change fails the row. An accepted change is where the next drift starts. */
static bool settle_drift(struct row *row, struct change *change, const struct rules *rules)
{
    if (change->verdict == VERDICT_ACCEPTED)
        change->drifted = false;
    bool hidden = change->drift > change->threshold && !change->reach && !change->averaged &&
                  change->verdict != VERDICT_ACCEPTED &&
                  change->new.value - change->new.value / (1 + change->drift) >= metric_floor(change->metric);
    if (change->drifted || hidden) {
        g_autofree char *total = isinf(change->drift) ? g_strdup("up from zero") : number_percent(change->drift);
        row_footnote(row, "%s has drifted %s since %.*s%s", change->metric, total, SHORT_COMMIT,
                     change->drift_commit ? change->drift_commit : "the baseline",
                     change->drifted ? ", past its drift threshold" : "");
    }
    if (!change->drifted)
        return false;
    bool accepted = rules_accept(rules, row->new, change->metric, change->drift);
    change->verdict = accepted && change->verdict != VERDICT_REGRESSED ? VERDICT_ACCEPTED : VERDICT_REGRESSED;
    change->gates = true;
    return !accepted;
}

static void settle_compared(struct row *row, const struct rules *rules)
{
    bool fails = false, undecided = false, judged = false;
    changes_foreach (change, row) {
        enum overall step = settle_change(row, change, rules);
        bool drifted = settle_drift(row, change, rules);
        fails |= step == OVERALL_REGRESSED || drifted;
        undecided |= step == OVERALL_ERROR;
        if ((step != OVERALL_PASS || drifted) && row->new->gates && !goes_with_work(row, change))
            offer_trailer(row, rules, change->metric, bound_for(row, change));
        if (change->gates)
            row->verdict = MAX(row->verdict, change->verdict);
        judged |= change->gates;
    }

    /* A loop that runs for a fixed time keeps its time as well as its counts, however slow it gets. */
    bool clock_bound = row->old->clock_bound || row->new->clock_bound;
    if (!judged || (clock_bound && row->verdict == VERDICT_UNCHANGED)) {
        row->verdict = MAX(row->verdict, VERDICT_INCONCLUSIVE);
        fails = rules->strict;
    }
    if (!row->new->gates) {
        row_footnote(row, "gate: false, so its changes cannot fail the comparison");
        return;
    }
    row->gated = judged;
    row->outcome = MAX(row->outcome, fails ? OVERALL_REGRESSED : OVERALL_PASS);
    /* Measuring stops at a row's first regression, which leaves its other metrics undecided. */
    if (undecided && !fails)
        note_undecided(row, rules);
    if ((undecided && !fails) || (clock_bound && !judged))
        row->outcome = OVERALL_ERROR;
}

bool require_acceptance(struct row *row, const struct rules *rules, const char *metric, double fraction)
{
    const struct result *result = row_result(row);
    if (!result->gates)
        return true;
    if (rules_accept(rules, result, metric, fraction)) {
        row->verdict = MAX(row->verdict, VERDICT_ACCEPTED);
        return true;
    }
    row->outcome = MAX(row->outcome, OVERALL_REGRESSED);
    offer_trailer(row, rules, metric, fraction);
    return false;
}

static void settle_removed(struct row *row, const struct rules *rules)
{
    row->verdict = VERDICT_REMOVED;
    if (!rules->gate || !row->old->gates)
        return;
    if (require_acceptance(row, rules, NULL, INFINITY))
        row_footnote(row, "the benchmark was removed");
    else
        row_footnote(row, "a removed benchmark fails the gate until its removal is accepted");
}

static void settle_failed_baseline(struct row *row, const struct rules *rules)
{
    if (row->outcome == OVERALL_ERROR)
        return;
    if (rules_accept(rules, row->new, NULL, INFINITY)) {
        row->verdict = VERDICT_ACCEPTED;
        return;
    }
    row->verdict = VERDICT_FAILED;
    row->outcome = OVERALL_ERROR;
    offer_trailer(row, rules, NULL, INFINITY);
}

void judge_outcome(struct row *row, const struct judge *judge)
{
    if (row->verdict == VERDICT_SKIPPED)
        return;
    if (!row->new || (row->new->status == STATUS_SKIPPED && judge->rules->gate))
        settle_removed(row, judge->rules);
    else if (!row->old || row->old->status == STATUS_SKIPPED)
        row->verdict = MAX(row->verdict, VERDICT_NEW);
    else if (row->old->status != STATUS_OK)
        settle_failed_baseline(row, judge->rules);
    else if (row->new->status == STATUS_OK)
        settle_compared(row, judge->rules);
}
