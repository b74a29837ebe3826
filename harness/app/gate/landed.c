#include "harness/app/gate/landed.h"

#include "compare/verdict/count_rule.h"
#include "compare/verdict/judge.h"
#include "harness/app/gate/policy.h"

struct following {
    const struct timeline *timeline;
    GPtrArray *trails;
};

static bool rises_past(double old, double new, struct threshold threshold)
{
    return threshold.gates && count_reach(old, new, threshold) > 0;
}

void trails_add(GPtrArray *trails, const struct search *search, const struct result *now, const char *metric,
                const struct rules *rules)
{
    const struct count *first = result_count(search->found, metric), *last = result_count(search->like, metric);
    if (!first || !last)
        return;
    g_autoptr(GTree) thresholds = thresholds_in_force(now, rules);
    struct threshold threshold = thresholds_get(thresholds, metric);
    bool limited = rules->drift_thresholds && fields_get(rules->drift_thresholds, metric);
    if (!rises_past(first->value, last->value, threshold) && !(limited && last->value > first->value))
        return;
    struct trail trail = {{search->like, search->build, search->outside, .metric = metric, .low = search->high},
                          now,
                          search->high,
                          threshold,
                          first->value,
                          search->high};
    g_ptr_array_add(trails, g_memdup2(&trail, sizeof trail));
}

static void take_count(struct search *search, unsigned position, double value, void *data)
{
    const GArray *depths = ((const struct following *)data)->timeline->depths;
    struct trail *trail = (struct trail *)search;
    /* Where commits between the two were not stored, the rise must be more than small steps can add up to. */
    unsigned commits = g_array_index(depths, guint, position) - g_array_index(depths, guint, trail->position);
    struct threshold creep = trail->threshold;
    creep.fraction = pow(1 + creep.fraction, commits) - 1;
    creep.floor *= commits;
    if (rises_past(trail->value, value, creep))
        search->low = position;
    trail->value = value;
    trail->position = position;
}

static void take_remark(unsigned position, const char *line, void *data)
{
    const struct following *following = data;
    g_autoptr(GPtrArray) acceptances = acceptances_new();
    acceptances_add(acceptances, &(struct commit){.message = (char *)line}, NULL);
    array_foreach (const struct acceptance *acceptance, acceptances)
        array_foreach (struct trail *trail, following->trails)
            if ((!acceptance->metric || g_str_equal(acceptance->metric, trail->search.metric)) &&
                acceptance_names(acceptance, trail->now))
                trail->search.low = MAX(trail->search.low, position);
}

bool trails_follow(GPtrArray *trails, const struct store *store, const struct timeline *timeline, GTree *fingerprint,
                   GError **error)
{
    struct following following = {timeline, trails};
    array_foreach (struct trail *trail, trails)
        trail->search.high = timeline->commits->len;
    if (!store_follow(store, timeline->commits, fingerprint, trails,
                      &(struct note_listener){take_count, take_remark, &following}, error))
        return false;
    array_foreach (struct trail *trail, trails)
        if (trail->search.like == trail->now)
            take_count(&trail->search, timeline->commits->len, result_count(trail->now, trail->search.metric)->value,
                       &following);
    return true;
}
