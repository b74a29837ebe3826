/* Nothing that went unmeasured may read as a pass. */
#include "compare/verdict/judge.h"

static const char *const kind_names[] = {[METRIC_COUNT] = ALL_COUNTS, [METRIC_SAMPLE] = ALL_SAMPLES};

static bool has_kind(const struct result *result, enum metric_kind kind)
{
    return kind == METRIC_COUNT ? result_was_counted(result) : result->samples->len > 0;
}

static bool has_metric(const struct result *result, const char *metric)
{
    return result_count(result, metric) || result_series(result, metric);
}

/* A threshold in the suite asks for its metric only when that kind is measured; one on the command line always does. */
static bool is_required(const struct row *row, const struct metric *metric, const struct judge *judge)
{
    if (!row->new->gates || !thresholds_get(judge->thresholds, metric->name).named)
        return false;
    /* A region has no size or memory of its own; its program's row is held to those. */
    if (row->new->region && !metric_is_total(metric->name))
        return false;
    return has_kind(row->new, metric->kind) || (row->old && has_kind(row->old, metric->kind)) ||
           (judge->rules->thresholds && fields_get(judge->rules->thresholds, metric->name));
}

static bool is_ok(const struct result *result)
{
    return result && result->status == STATUS_OK;
}

/* Where something holds, to end a phrase with. Nothing needs saying if it holds for every side there is. */
static const char *on_sides(const struct row *row, bool old, bool new)
{
    if (!row->old || old == new)
        return "";
    return old ? " on the old side" : " on the new side";
}

static const char *reason_for(const struct result *result, const char *key)
{
    return is_ok(result) ? fields_get(result->absent, key) : NULL;
}

static void check_kind(struct row *row, enum metric_kind kind)
{
    const char *name = kind_names[kind], *old = reason_for(row->old, name), *new = reason_for(row->new, name);
    if (old || new)
        row_fail(row, "no %s%s: %s", name, on_sides(row, old, new), new ? new : old);
    else if (is_ok(row->old) && has_kind(row->old, kind) != has_kind(row->new, kind))
        row_footnote(row, "%s are not compared: only the %s side has them", name,
                     has_kind(row->old, kind) ? "old" : "new");
}

static void check_metric(struct row *row, const struct metric *metric, const struct judge *judge)
{
    const char *name = metric->name, *kind = kind_names[metric->kind];
    if (reason_for(row->old, kind) || reason_for(row->new, kind))
        return;
    bool old_lacks = is_ok(row->old) && !has_metric(row->old, name), new_lacks = !has_metric(row->new, name);
    if (!old_lacks && !new_lacks) {
        const struct change *change = row_change(row, name);
        if (is_ok(row->old) && metric->kind == METRIC_SAMPLE && isnan(change->difference) &&
            is_required(row, metric, judge))
            row_fail(row, "%s has a threshold, but cannot be compared", name);
        return;
    }

    const char *reason = reason_for(new_lacks ? row->new : row->old, name);
    const char *sides = on_sides(row, old_lacks, new_lacks), *colon = reason ? ": " : "";
    if (is_required(row, metric, judge))
        row_fail(row, "%s has a threshold, but was not measured%s%s%s", name, sides, colon, reason ? reason : "");
    else if (is_ok(row->old) && old_lacks != new_lacks && thresholds_get(judge->thresholds, name).gates &&
             has_kind(row->old, metric->kind) && has_kind(row->new, metric->kind))
        row_footnote(row, "%s was not measured%s%s%s", name, sides, colon, reason ? reason : "");
}

static void check_comparable(struct row *row)
{
    struct change *instructions = row_change(row, "Ir");
    if (instructions && instructions->old.value > 0 && instructions->new.value == 0) {
        row_fail(row, "no instruction was counted on the new side");
        row->change_count = 0;
        return;
    }
    changes_foreach (change, row)
        if (!isnan(change->old.value + change->new.value))
            return;
    row_fail(row, "the two sides have no metric in common");
}

static const char *failure_of(const struct result *result)
{
    if (result->error)
        return result->error;
    return result->status == STATUS_TIMEOUT ? "it ran out of time" : "no reason was recorded";
}

static void check_statuses(struct row *row)
{
    bool old_failed = row->old && !is_ok(row->old) && row->old->status != STATUS_SKIPPED, new_failed = !is_ok(row->new);
    if (old_failed && new_failed && g_str_equal(failure_of(row->old), failure_of(row->new))) {
        row_fail(row, "both sides failed: %s", failure_of(row->new));
        return;
    }
    /* A trailer can accept this, so it is judge_outcome() that fails the row. */
    if (old_failed)
        row_footnote(row, "the old side failed: %s", failure_of(row->old));
    if (new_failed)
        row_fail(row, "%s%s", row->old ? "the new side failed: " : "", failure_of(row->new));
}

/* A benchmark may skip itself, but not so as to escape a comparison. Returns whether that settles the row. */
static bool check_skips(struct row *row, const struct rules *rules)
{
    bool old_skipped = row->old && row->old->status == STATUS_SKIPPED;
    if (row->new->status != STATUS_SKIPPED) {
        if (old_skipped)
            row_footnote(row, "the old side skipped it: %s", failure_of(row->old));
        return false;
    }
    if (row->old && !old_skipped) {
        /* The gate takes it for a removal, which a trailer can accept. */
        (rules->gate ? row_footnote : row_fail)(row, "only the new side skipped it: %s", failure_of(row->new));
        return true;
    }
    row->verdict = VERDICT_SKIPPED;
    row_footnote(row, "%s", failure_of(row->new));
    return true;
}

void judge_absences(struct row *row, const struct judge *judge)
{
    if (!row->new || check_skips(row, judge->rules))
        return;
    check_statuses(row);
    if (!is_ok(row->new))
        return;

    check_kind(row, METRIC_COUNT);
    check_kind(row, METRIC_SAMPLE);
    for (size_t i = 0; i < metric_count; i++)
        check_metric(row, &metrics[i], judge);
    if (row->outcome == OVERALL_ERROR)
        return;
    if (is_ok(row->old))
        check_comparable(row);
    else if (!row->change_count)
        row_fail(row, "nothing was measured");
}
