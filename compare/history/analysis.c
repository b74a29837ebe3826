#include "compare/history/analysis.h"

#include "compare/history/paired.h"
#include "compare/stats/change_points.h"
#include "compare/verdict/couples.h"

#define REVERSE(array, type)                                                                                           \
    for (guint low = 0, high = (array)->len; low + 1 < high--; low++) {                                                \
        type first = g_array_index(array, type, low);                                                                  \
        g_array_index(array, type, low) = g_array_index(array, type, high);                                            \
        g_array_index(array, type, high) = first;                                                                      \
    }

/* Metrics outside the table come last. */
static size_t metric_rank(const char *name)
{
    const struct metric *metric = metric_find(name);
    return metric ? (size_t)(metric - metrics) : metric_count;
}

static int compare_trends(const void *a, const void *b)
{
    return (int)metric_rank((*(struct trend *const *)a)->metric) -
           (int)metric_rank((*(struct trend *const *)b)->metric);
}

static int compare_effects(const void *a, const void *b)
{
    return (int)metric_rank(((const struct effect *)a)->metric) - (int)metric_rank(((const struct effect *)b)->metric);
}

static int compare_newest_first(const void *a, const void *b)
{
    const struct step *first = *(struct step *const *)a, *second = *(struct step *const *)b;
    return (first->to < second->to) - (first->to > second->to);
}

static void put_in_order(struct track *track)
{
    for (guint i = track->trends->len; i--;) {
        struct trend *trend = track->trends->pdata[i];
        REVERSE(trend->points, struct point)
        if (!trend->points->len)
            g_ptr_array_remove_index(track->trends, i);
    }
    g_ptr_array_sort(track->trends, compare_trends);
    REVERSE(track->failures, unsigned)
    REVERSE(track->timings, struct timing)
}

/* Of the bases that differ from the newest in nothing but their machine, the one with most points. */
static unsigned busiest_basis(const struct history *history, const struct trend *trend, const GPtrArray *parts)
{
    unsigned best = trend_point(trend, trend->points->len - 1)->basis, most = 0;
    const struct basis *newest = history_basis(history, best);
    array_foreach (const GArray *points, parts) {
        unsigned index = g_array_index(points, struct point, 0).basis;
        const struct basis *basis = history_basis(history, index);
        if (points->len >= most && basis->definition == newest->definition && basis->toolchain == newest->toolchain) {
            most = points->len;
            best = index;
        }
    }
    return best;
}

static void suspect_steps(const struct track *track, const struct trend *trend, const GArray *points, GPtrArray *steps)
{
    g_autofree double *logarithms = g_new(double, points->len);
    for (guint i = 0; i < points->len; i++) {
        double value = g_array_index(points, struct point, i).value;
        if (value <= 0)
            return;
        logarithms[i] = log(value);
    }
    g_autoptr(GArray) found = change_points_find(logarithms, points->len, log1p(trend->threshold));
    items_foreach (const struct change_point, change, found) {
        if (fabs(exp(change->after) - exp(change->before)) < resolution_of(trend->metric))
            continue;
        struct step *step = step_new(track, STEP_SUSPECTED, g_array_index(points, struct point, change->from).commit,
                                     g_array_index(points, struct point, change->to).commit);
        struct effect effect = {trend->metric, exp(change->before), exp(change->after),
                                expm1(change->after - change->before)};
        g_array_append_val(step->effects, effect);
        g_ptr_array_add(steps, step);
    }
}

static void analyse_trend(const struct history *history, const struct track *track, struct trend *trend,
                          GPtrArray *steps)
{
    if (trend->kind == METRIC_COUNT) {
        trend->basis = trend_point(trend, trend->points->len - 1)->basis;
        if (!isnan(trend->threshold))
            counts_find_steps(track, trend, steps);
        return;
    }
    g_autoptr(GPtrArray) parts = trend_split(trend);
    trend->basis = busiest_basis(history, trend, parts);
    for (guint i = 0; !isnan(trend->threshold) && i < parts->len; i++)
        suspect_steps(track, trend, parts->pdata[i], steps);
}

void history_analyse(struct history *history, GPtrArray *paired)
{
    g_autoptr(GHashTable) by_track = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    array_foreach (struct track *track, history->tracks)
        g_hash_table_insert(by_track, track, g_ptr_array_new());
    array_foreach (struct step *step, paired)
        g_ptr_array_add(g_hash_table_lookup(by_track, step->track), step);
    g_ptr_array_unref(paired);

    array_foreach (struct track *track, history->tracks) {
        GPtrArray *steps = g_hash_table_lookup(by_track, track);
        put_in_order(track);
        array_foreach (struct trend *trend, track->trends)
            analyse_trend(history, track, trend, steps);
        counts_find_ruptures(history, track);
        steps_reduce(steps);
        array_foreach (struct step *step, steps)
            g_array_sort(step->effects, compare_effects);
        g_ptr_array_extend(history->steps, steps, NULL, NULL);
    }
    g_ptr_array_sort(history->steps, compare_newest_first);
}
