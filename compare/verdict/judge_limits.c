/* Holds the new side to absolute limits, whatever the old side did. */
#include "compare/verdict/draw_rule.h"
#include "compare/verdict/judge.h"
#include "compare/wording.h"
#include "parsers/model/limits.h"

static double divisor_of(const struct result *result, const char *metric)
{
    return result->per && metric_is_total(metric) ? result->per : 1;
}

/* For the totals that @result holds. */
static double total_limit(const struct result *result, const char *metric)
{
    return limits_get(result->limits, metric) * divisor_of(result, metric);
}

unsigned draws_wanted_for_limit(const struct result *result, const char *metric)
{
    const struct count *count = result_count(result, metric);
    double limit = total_limit(result, metric);
    if (!count || count->value <= limit || !count_is_simulated(metric))
        return 0;
    unsigned past = 0;
    for (unsigned i = 0; i < count_draws(count); i++)
        past += g_array_index(count->draws, int64_t, i) > limit;
    unsigned wanted = past == count_draws(count) ? FEWEST_IF_APART : ASSURED_DRAWS;
    return wanted > count_draws(count) ? wanted : 0;
}

static double mean_of_draws(const struct count *count)
{
    double sum = 0;
    for (unsigned i = 0; i < count_draws(count); i++)
        sum += (double)g_array_index(count->draws, int64_t, i);
    return count_draws(count) ? sum / count_draws(count) : count->value;
}

static char *amount_text(double total, const struct result *result, const char *metric)
{
    double amount = total / divisor_of(result, metric);
    return unit_of(metric) == UNIT_EVENTS ? number_exact(ceil(amount)) : number_brief(amount, unit_of(metric));
}

static void judge_limit(struct row *row, struct change *change, const struct rules *rules)
{
    const struct result *new = row->new;
    const struct count *count = result_count(new, change->metric);
    change->limit = total_limit(new, change->metric);
    row->gated |= new->gates;
    if (change->new.value <= change->limit)
        return;

    g_autofree char *value = amount_text(change->new.value, new, change->metric);
    const char *limit = fields_get(new->limits, change->metric);
    if (count && mean_of_draws(count) <= change->limit) {
        g_autofree char *mean = amount_text(mean_of_draws(count), new, change->metric);
        row_footnote(row, "%s is %s, past its limit of %s by luck: over %u more draws it is %s", change->metric, value,
                     limit, count_draws(count), mean);
        return;
    }
    /* Samples, and counts that vary, have an interval. */
    if (change->new.low <= change->limit) {
        row_footnote(row, "the median of %s is %s, past its limit of %s, but the runs are too noisy to decide",
                     change->metric, value, limit);
        row->verdict = MAX(row->verdict, VERDICT_INCONCLUSIVE);
        if (new->gates && row->outcome == OVERALL_PASS &&
            !rules_accept(rules, new, change->metric, change_fraction(change)))
            row->outcome = rules->strict ? OVERALL_REGRESSED : OVERALL_ERROR;
        return;
    }
    change->past_limit = true;
    row_footnote(row, "%s is %s, past its limit of %s", change->metric, value, limit);
    if (!new->gates || !require_acceptance(row, rules, change->metric, change_fraction(change)))
        row->verdict = MAX(row->verdict, VERDICT_REGRESSED);
}

void judge_limits(struct row *row, const struct judge *judge)
{
    if (!row->new || row->new->status != STATUS_OK || row->verdict == VERDICT_FAILED)
        return;
    for (size_t i = 0; i < metric_count; i++) {
        const struct metric *metric = &metrics[i];
        struct change *change = row_change(row, metric->name);
        const char *reason = fields_get(row->new->absent, metric->name);
        if (isinf(limits_get(row->new->limits, metric->name)))
            continue;
        if (change && !isnan(change->new.value))
            judge_limit(row, change, judge->rules);
        else if (row->new->gates &&
                 (metric->kind == METRIC_COUNT ? result_was_counted(row->new) : row->new->samples->len))
            row_fail(row, "%s has a limit, but was not measured%s%s", metric->name, reason ? ": " : "",
                     reason ? reason : "");
    }
}
