#include "compare/history/analysis.h"
#include "compare/verdict/count_rule.h"
#include "compare/verdict/judge.h"

/* How many points on either side tell how much a count varies. */
#define NEIGHBOURS 24

#define point_at(points, index) (&g_array_index(points, struct point, index))

/*
 * A long history offers chance many tries, so a count that is not exact is as doubtful as the worst of its neighbours
 * says, and at least as much as they differ among themselves. The gap before @skipped is left out: it is in question.
 */
static double spread_near(const GArray *points, guint index, guint skipped)
{
    if (point_at(points, index)->exact)
        return 0;
    double spread = point_at(points, index)->spread, distances[2 * NEIGHBOURS + 1];
    unsigned count = 0;
    for (guint i = MAX(index, NEIGHBOURS) - NEIGHBOURS; i <= index + NEIGHBOURS && i < points->len; i++) {
        if (isfinite(point_at(points, i)->spread))
            spread = MAX(spread, point_at(points, i)->spread);
        if (i && i != skipped)
            distances[count++] = fabs(point_at(points, i)->value - point_at(points, i - 1)->value);
    }
    return count ? fmax(spread, 2 * median(distances, count)) : spread;
}

static bool is_step(const GArray *points, guint index, const struct trend *trend)
{
    double old = point_at(points, index - 1)->value, new = point_at(points, index)->value;
    return count_reach(old, new, (struct threshold){.fraction = trend->threshold, .floor = trend->floor}) &&
           fabs(new - old) >
               SPREAD_MARGIN * (spread_near(points, index - 1, index) + spread_near(points, index, index));
}

/* What the stretches between steps add up to. */
struct creep {
    double ratio, difference, doubt;
};

static void add_stretch(struct creep *creep, const GArray *points, guint first, guint last)
{
    double old = point_at(points, first)->value, new = point_at(points, last)->value;
    if (first == last || old <= 0)
        return;
    creep->ratio *= new / old;
    creep->difference += new - old;
    creep->doubt += SPREAD_MARGIN * (spread_near(points, first, first) + spread_near(points, last, last + 1)) / old;
}

static void examine(const struct track *track, struct trend *trend, const GArray *points, GPtrArray *steps)
{
    struct creep creep = {.ratio = 1};
    guint start = 0;
    for (guint i = 1; i < points->len; i++) {
        if (!is_step(points, i, trend))
            continue;
        const struct point *old = point_at(points, i - 1), *new = point_at(points, i);
        struct step *step = step_new(track, STEP_EXACT, old->commit, new->commit);
        struct effect effect = {trend->metric, old->value, new->value, relative_change(old->value, new->value)};
        g_array_append_val(step->effects, effect);
        g_ptr_array_add(steps, step);
        add_stretch(&creep, points, start, i - 1);
        start = i;
    }
    add_stretch(&creep, points, start, points->len - 1);

    double drift = creep.ratio - 1;
    if (point_at(points, 0)->basis == trend->basis && fabs(creep.difference) >= trend->floor &&
        fabs(drift) > MAX(trend->threshold * (1 + ROUNDING_SLACK), creep.doubt)) {
        trend->drift = drift;
        trend->drift_from = point_at(points, 0)->commit;
        trend->drift_to = point_at(points, points->len - 1)->commit;
    }
}

void counts_find_steps(const struct track *track, struct trend *trend, GPtrArray *steps)
{
    g_autoptr(GPtrArray) parts = trend_split(trend);
    array_foreach (GArray *part, parts)
        examine(track, trend, part, steps);
}

static const char *cause_of(const struct basis *old, const struct basis *new)
{
    if (old->definition != new->definition)
        return "definition";
    if (old->fingerprint != new->fingerprint)
        return "fingerprint";
    return old->toolchain != new->toolchain ? "toolchain" : "libraries";
}

void counts_find_ruptures(const struct history *history, struct track *track)
{
    const struct trend *trend = track->trends->len ? track->trends->pdata[0] : NULL;
    if (!trend || trend->kind != METRIC_COUNT)
        return;
    /* Bases come in the order of their first points. One that starts while another goes on leaves no gap unseen. */
    g_autoptr(GPtrArray) parts = trend_split(trend);
    const struct point *reached = NULL;
    array_foreach (const GArray *points, parts) {
        const struct point *first = point_at(points, 0), *last = point_at(points, points->len - 1);
        if (reached && first->commit > reached->commit) {
            struct rupture rupture = {
                reached->commit, first->commit,
                cause_of(history_basis(history, reached->basis), history_basis(history, first->basis)), trend->metric,
                relative_change(reached->value, first->value)};
            g_array_append_val(track->ruptures, rupture);
        }
        if (!reached || last->commit > reached->commit)
            reached = last;
    }
}
