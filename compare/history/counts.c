#include "compare/history/analysis.h"
#include "compare/verdict/count_rule.h"
#include "compare/verdict/draw_rule.h"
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

static struct threshold threshold_of(const struct trend *trend)
{
    return (struct threshold){.gates = true, .fraction = trend->threshold, .floor = trend->floor};
}

static struct draws draws_at(const struct trend *trend, const struct point *point)
{
    return (struct draws){point->value, point->draws ? trend->draws->pdata[point->draws - 1] : NULL, 1 / trend->per};
}

/* It wants only the draws that a sweep is sure to get. */
static struct luck luck_between(const struct trend *trend, const struct point *old, const struct point *new)
{
    if (!old->exact || !new->exact || !count_is_simulated(trend->metric))
        return (struct luck){0};
    struct luck luck = luck_judge(draws_at(trend, old), draws_at(trend, new), threshold_of(trend), trend->risk);
    if (luck.wanted > ASSURED_DRAWS || old->drawn_out || new->drawn_out)
        luck.wanted = 0;
    return luck;
}

static bool seems_a_step(const GArray *points, guint index, const struct trend *trend)
{
    double old = point_at(points, index - 1)->value, new = point_at(points, index)->value;
    return count_reach(old, new, threshold_of(trend)) &&
           fabs(new - old) >
               SPREAD_MARGIN * (spread_near(points, index - 1, index) + spread_near(points, index, index));
}

/* The step from the point before @index to that one; NULL if there is none. */
static struct step *step_to(const struct track *track, const struct trend *trend, const GArray *points, guint index)
{
    const struct point *old = point_at(points, index - 1), *new = point_at(points, index);
    if (!(old->draws && new->draws) && !seems_a_step(points, index, trend))
        return NULL;
    struct luck luck = luck_between(trend, old, new);
    if (luck.verdict == VERDICT_UNCHANGED || (!luck.verdict && !seems_a_step(points, index, trend)))
        return NULL;

    struct step *step = step_new(track, STEP_EXACT, old->commit, new->commit);
    bool is_sure = luck.verdict == VERDICT_REGRESSED || luck.verdict == VERDICT_IMPROVED;
    step->draws = is_sure ? DRAWS_AGREE : luck.wanted ? DRAWS_WANTED : DRAWS_NOT_NEEDED;
    bool shows_mean = luck.reach && !luck_is_slight(&luck, old->value, new->value, threshold_of(trend));
    struct effect effect = {trend->metric, old->value, new->value,
                            relative_change(old->value, shows_mean ? old->value + luck.shift.value : new->value)};
    g_array_append_val(step->effects, effect);
    return step;
}

/* What the stretches between steps add up to. */
struct creep {
    double ratio, difference, doubt;
    GArray *undrawn; /* struct gap */
};

static void add_stretch(struct creep *creep, const struct trend *trend, const GArray *points, guint first, guint last)
{
    const struct point *old = point_at(points, first), *new = point_at(points, last);
    if (first == last || old->value <= 0)
        return;
    struct luck luck = luck_between(trend, old, new);
    double difference = new->value - old->value;
    if (!luck_is_slight(&luck, old->value, new->value, threshold_of(trend))) {
        bool is_luck = (luck.shift.low < 0 && luck.shift.high > 0) ||
                       (!luck.reach && count_reach(old->value, old->value + luck.shift.value, threshold_of(trend)));
        difference = is_luck ? 0 : luck.shift.value;
    }
    if (luck.wanted)
        g_array_append_vals(creep->undrawn, &(struct gap){old->commit, new->commit}, 1);
    creep->ratio *= (old->value + difference) / old->value;
    creep->difference += difference;
    creep->doubt +=
        SPREAD_MARGIN * (spread_near(points, first, first) + spread_near(points, last, last + 1)) / old->value;
}

static void examine(const struct track *track, struct trend *trend, const GArray *points, GPtrArray *steps)
{
    g_autoptr(GArray) undrawn = g_array_new(FALSE, FALSE, sizeof(struct gap));
    struct creep creep = {.ratio = 1, .undrawn = undrawn};
    guint start = 0;
    for (guint i = 1; i < points->len; i++) {
        struct step *step = step_to(track, trend, points, i);
        if (!step)
            continue;
        g_ptr_array_add(steps, step);
        add_stretch(&creep, trend, points, start, i - 1);
        start = i;
    }
    add_stretch(&creep, trend, points, start, points->len - 1);

    double drift = creep.ratio - 1;
    if (point_at(points, 0)->basis == trend->basis && fabs(creep.difference) >= trend->floor &&
        fabs(drift) > MAX(trend->threshold * (1 + ROUNDING_SLACK), creep.doubt)) {
        trend->drift = drift;
        g_array_append_vals(track->undrawn, undrawn->data, undrawn->len);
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
