#include "harness/cli/comparing.h"

#include "harness/cli/command.h"
#include "harness/measure/measure.h"
#include "harness/measure/trial.h"

struct court {
    const struct rules *rules;
    const struct side *side;
};

static bool judge_counts(const struct result *old, const struct result *new, const void *data)
{
    const struct court *court = data;
    return counts_moved(old, new, court->rules);
}

static bool judge_runs(const struct result *old, const struct result *new, unsigned rows, bool overtime,
                       const void *data)
{
    const struct court *court = data;
    return counts_settled(old, new, court->rules, rows, overtime);
}

static unsigned judge_fewest_pairs(const struct result *row, const void *data)
{
    const struct court *court = data;
    return pairs_needed(row, court->rules, court->side->results->rows->len);
}

static bool judge_pairs(const struct result *old, const struct result *new, unsigned rows, bool overtime,
                        const void *data)
{
    const struct court *court = data;
    return (overtime ? pairs_settled_in_overtime : pairs_settled)(old, new, court->rules, rows);
}

static bool check_runs(const struct settings *settings, const struct side *side, const struct court *court,
                       GError **error)
{
    for (guint i = 0; settings->samples && settings->runs && i < side->trials->len; i++) {
        unsigned needed = judge_fewest_pairs(((struct trial *)side->trials->pdata[i])->result, court);
        if (settings->runs < needed)
            return fail(error, ERROR_INPUT,
                        "--runs %u can never show a regression in time: use at least %u, or --threshold time=off",
                        settings->runs, needed);
    }
    return true;
}

bool measure_for_verdict(const struct options *options, struct side *old, struct side *new, GError **error)
{
    struct court court = {&options->rules, new};
    struct stopping_rule stopping = {judge_counts, judge_runs, judge_fewest_pairs, judge_pairs, &court};
    if (!check_runs(new->settings, new, &court, error))
        return false;
    measure(&(struct plan){old, new, ALL_PHASES, &stopping}, NULL);
    return true;
}

int report_verdict(const struct options *options, const struct comparison *comparison, GError **error)
{
    static const enum exit_status statuses[] = {
        [OVERALL_PASS] = EXIT_PASS, [OVERALL_REGRESSED] = EXIT_REGRESSED, [OVERALL_ERROR] = EXIT_NOT_MEASURED};
    output_comparison(options->output, comparison, error);
    return statuses[comparison->verdict];
}

int report_side(const struct options *options, const struct results *results, GError **error)
{
    output_results(options->output, results, error);
    array_foreach (const struct result *row, results->rows) {
        if ((row->status != STATUS_OK && row->status != STATUS_SKIPPED) || fields_get(row->absent, ALL_COUNTS) ||
            fields_get(row->absent, ALL_SAMPLES))
            return EXIT_NOT_MEASURED;
    }
    return results->rows->len ? EXIT_PASS : EXIT_NOT_MEASURED;
}
