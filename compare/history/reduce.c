/* Metrics, bases and paired runs each see the same change in their own way. This leaves one step for it. */
#include "compare/history/analysis.h"
#include "compare/history/paired.h"

/* A step in time over several commits is put down to the counts if they moved by this share of it. */
#define EXPLAINED_SHARE 0.5

/* Two runners saw the same step if its size differs by less than this share. */
#define ECHO_TOLERANCE 0.25

static int compare_gaps(const void *a, const void *b)
{
    const struct step *first = *(struct step *const *)a, *second = *(struct step *const *)b;
    if (first->from != second->from)
        return first->from < second->from ? -1 : 1;
    if (first->to != second->to)
        return first->to < second->to ? -1 : 1;
    return (int)first->state - (int)second->state;
}

static bool has_effect(const struct step *step, const char *metric)
{
    for (guint i = 0; i < step->effects->len; i++)
        if (step_effect(step, i)->metric == metric)
            return true;
    return false;
}

/* Steps over the same gap become one. A suspicion adds nothing to what is certain. */
static void merge_equal_gaps(GPtrArray *steps)
{
    guint kept = 0;
    array_foreach (struct step *step, steps) {
        struct step *last = kept ? steps->pdata[kept - 1] : NULL;
        if (!last || last->from != step->from || last->to != step->to) {
            steps->pdata[kept++] = step;
            continue;
        }
        last->reruns = MAX(last->reruns, step->reruns);
        last->draws = MAX(last->draws, step->draws);
        bool as_certain = step->state != STEP_SUSPECTED || last->state == STEP_SUSPECTED;
        if (as_certain && !has_effect(last, step_effect(step, 0)->metric))
            g_array_append_vals(last->effects, step->effects->data, 1);
        step_free(step);
    }
    g_ptr_array_set_size(steps, kept);
}

/*
 * Where runners take turns, each sees the same step over a gap of its own. The commit lies in what the gaps share.
 * @steps are sorted, and are so afterwards.
 */
static void intersect_echoes(GPtrArray *steps)
{
    for (guint i = 0; i < steps->len; i++) {
        struct step *step = steps->pdata[i];
        for (guint j = i + 1; j < steps->len && ((struct step *)steps->pdata[j])->from < step->to; j++) {
            struct step *later = steps->pdata[j];
            const struct effect *one = step_effect(step, 0), *other = step_effect(later, 0);
            if (step->state == STEP_EXACT && later->state == STEP_EXACT && one->metric == other->metric &&
                later->to > step->to && fabs(other->change / one->change - 1) < ECHO_TOLERANCE) {
                later->to = step->to;
                step->from = later->from;
            }
        }
    }
    g_ptr_array_sort(steps, compare_gaps);
}

/* Whether @other, whose gap overlaps that of @step, says the same as well or better. */
static bool supersedes(const struct step *other, const struct step *step)
{
    if (step->state == STEP_SUSPECTED && other->state == STEP_EXACT)
        return true;
    if (step_regressed(other) != step_regressed(step))
        return false;
    if (step->state == STEP_SUSPECTED && other->state == STEP_CONFIRMED)
        return true;
    if (other->state != step->state)
        return false;
    if (step->state == STEP_SUSPECTED && !other->reruns != !step->reruns)
        return other->reruns;
    if (other->from >= step->from && other->to <= step->to)
        return true;
    return step->state == STEP_SUSPECTED && !step->reruns && other->from < step->from && other->to < step->to;
}

/* The first point of @trend on @commit or after it. */
static guint first_point_from(const struct trend *trend, unsigned commit)
{
    guint low = 0, high = trend->points->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (trend_point(trend, middle)->commit < commit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool counts_explain(const struct step *step)
{
    const struct trend *trend = track_trend(step->track, "Ir");
    guint end = trend && !isnan(trend->threshold) ? first_point_from(trend, step->to) : 0;
    if (!end || end == trend->points->len)
        return false;
    const struct point *old = trend_point(trend, first_point_from(trend, step->from)), *new = trend_point(trend, end);
    double change = relative_change(old->value, new->value);
    return old->commit == step->from && new->commit == step->to && old->basis == new->basis &&
           old->exact &&fabs(change) > trend->threshold &&change / step_effect(step, 0)->change >= EXPLAINED_SHARE;
}

/* Whether paired runs inside the gap lead from one end of it to the other. Timings are sorted by their start. */
static bool is_timed_throughout(const struct step *step)
{
    const GArray *timings = step->track->timings;
    unsigned reached = step->from;
    for (guint i = 0; i < timings->len && g_array_index(timings, struct timing, i).from <= reached; i++) {
        const struct timing *timing = &g_array_index(timings, struct timing, i);
        if (timing->from >= step->from && timing->to <= step->to)
            reached = MAX(reached, timing->to);
    }
    return reached == step->to;
}

static bool is_settled_otherwise(const struct step *step)
{
    return step->state != STEP_EXACT && (counts_explain(step) || (!step->reruns && is_timed_throughout(step)));
}

void steps_reduce(GPtrArray *steps)
{
    g_ptr_array_sort(steps, compare_gaps);
    intersect_echoes(steps);
    merge_equal_gaps(steps);
    g_autofree bool *dropped = g_new(bool, steps->len);
    for (guint i = 0; i < steps->len; i++)
        dropped[i] = is_settled_otherwise(steps->pdata[i]);
    g_autofree bool *settled = g_memdup2(dropped, steps->len * sizeof *dropped);

    for (guint i = 0; i < steps->len; i++) {
        struct step *step = steps->pdata[i];
        for (guint j = i + 1; !settled[i] && j < steps->len; j++) {
            struct step *later = steps->pdata[j];
            if (later->from >= step->to)
                break;
            if (settled[j])
                continue;
            dropped[i] |= supersedes(later, step);
            dropped[j] |= supersedes(step, later);
        }
    }
    guint kept = 0;
    for (guint i = 0; i < steps->len; i++) {
        if (dropped[i])
            step_free(steps->pdata[i]);
        else
            steps->pdata[kept++] = steps->pdata[i];
    }
    g_ptr_array_set_size(steps, kept);
}
