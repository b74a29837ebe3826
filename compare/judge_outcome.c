#include "compare/judge.h"
#include "compare/wording.h"

#define ABBREVIATED_COMMIT 12

static void offer_trailer(struct row *row, const struct rules *rules, const char *metric, double fraction)
{
    g_autofree char *trailer = rules->gate ? acceptance_trailer(row_result(row), metric, fraction) : NULL;
    if (trailer && !g_ptr_array_find_with_equal_func(row->trailers, trailer, g_str_equal, NULL))
        g_ptr_array_add(row->trailers, g_steal_pointer(&trailer));
}

static double fraction_of(const struct change *change)
{
    return isnan(change->relative.value) ? INFINITY : change->relative.value;
}

static bool share_trailer(const struct change *a, const struct change *b)
{
    const struct metric *first = metric_find(a->metric), *second = metric_find(b->metric);
    return a == b || (first && second && first->is_time && second->is_time);
}

/* A bound that should hold when the change is measured again: the far end of its interval, or its drift. */
static double bound_for(const struct row *row, const struct change *change)
{
    bool fell = fraction_of(change) < 0 && !change->drifted;
    double bound = change->drifted ? change->drift : 0;
    changes_foreach (other, row)
        if (share_trailer(change, other) && !isnan(other->difference))
            bound = fell ? fmin(bound, fmin(fraction_of(other), other->relative.low))
                         : fmax(bound, fmax(fraction_of(other), other->relative.high));
    return bound;
}

/* Returns whether @change fails the row. */
static bool settle_change(struct row *row, struct change *change, const struct rules *rules)
{
    bool moved = change->verdict == VERDICT_REGRESSED || (rules->two_sided && change->verdict == VERDICT_IMPROVED);
    bool doubted = rules->strict && change->verdict == VERDICT_INCONCLUSIVE;
    if (!change->gates || !(moved || doubted))
        return false;
    if (rules_accept(rules, row->new, change->metric, fraction_of(change))) {
        change->verdict = VERDICT_ACCEPTED;
        return false;
    }
    if (change->verdict == VERDICT_IMPROVED)
        row_note(row, "the gate is two-sided, so an improvement past a threshold has to be accepted too");
    return true;
}

/* Returns whether the drift of @change fails the row. An accepted change is where the next drift starts. */
static bool settle_drift(struct row *row, struct change *change, const struct rules *rules)
{
    if (change->verdict == VERDICT_ACCEPTED)
        change->drifted = false;
    bool hidden = change->drift > change->threshold && change->verdict == VERDICT_UNCHANGED;
    if (change->drifted || hidden) {
        g_autofree char *total = isinf(change->drift) ? g_strdup("up from zero") : number_percent(change->drift);
        row_note(row, "%s has drifted %s since %.*s%s", change->metric, total, ABBREVIATED_COMMIT,
                 row->drift_commit ? row->drift_commit : "the baseline",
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
    bool fails = false, judged = false;
    changes_foreach (change, row) {
        bool stepped = settle_change(row, change, rules), drifted = settle_drift(row, change, rules);
        if (stepped || drifted) {
            fails = true;
            if (row->new->gates)
                offer_trailer(row, rules, change->metric, bound_for(row, change));
        }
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
        row_note(row, "gate: false, so its changes cannot fail the comparison");
        return;
    }
    row->gated = judged;
    row->outcome = MAX(row->outcome, fails ? OVERALL_REGRESSED : OVERALL_PASS);
    if (clock_bound && !judged)
        row->outcome = OVERALL_ERROR;
}

static void settle_removed(struct row *row, const struct rules *rules)
{
    row->verdict = VERDICT_REMOVED;
    if (!rules->gate || !row->old->gates)
        return;
    if (rules_accept(rules, row->old, NULL, INFINITY)) {
        row->verdict = VERDICT_ACCEPTED;
        row_note(row, "the benchmark was removed");
        return;
    }
    row->outcome = OVERALL_REGRESSED;
    row_note(row, "a removed benchmark fails the gate until its removal is accepted");
    offer_trailer(row, rules, NULL, INFINITY);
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
    if (!row->new)
        settle_removed(row, judge->rules);
    else if (!row->old)
        row->verdict = MAX(row->verdict, VERDICT_NEW);
    else if (row->old->status != STATUS_OK)
        settle_failed_baseline(row, judge->rules);
    else if (row->new->status == STATUS_OK)
        settle_compared(row, judge->rules);
}
