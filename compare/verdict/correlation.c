#include "compare/verdict/correlation.h"

#include "compare/stats/ranks.h"
#include "compare/verdict/couples.h"

#define TIME_METRIC "wall_ns"
#define FEWEST_RUNS 8
#define FEWEST_BENCHMARKS 3
#define WEAKEST_CORRELATION 0.3

/* The chance of naming a counter that has nothing to do with the slow runs, shared among the counters. */
#define COINCIDENCE_RISK 0.05

static bool is_clock(const char *name)
{
    const struct metric *metric = metric_find(name);
    return metric && (metric->is_time || metric->unit == UNIT_NANOSECONDS);
}

struct companion companion_of_slow_runs(const struct result *result)
{
    struct companion best = {.correlation = WEAKEST_CORRELATION};
    const struct series *time = result ? result_series(result, TIME_METRIC) : NULL;
    for (guint i = 0; time && i < result->samples->len; i++) {
        const struct series *counter = result->samples->pdata[i];
        if (is_clock(counter->name))
            continue;
        g_autoptr(GArray) runs = couples_of_runs(time, counter);
        couples_keep_one_machine(runs);
        if (runs->len < FEWEST_RUNS)
            continue;
        g_autofree double *times = couples_firsts(runs), *events = couples_seconds(runs);
        double correlation = spearman_correlation(times, events, runs->len);
        if (correlation > best.correlation &&
            correlation_p_value(correlation, runs->len) <= COINCIDENCE_RISK / result->samples->len)
            best = (struct companion){counter->name, correlation, runs->len};
    }
    return best;
}

static double change_in(const struct row *row, const char *metric)
{
    const struct change *change = row_change(row, metric);
    return change && row->verdict != VERDICT_FAILED ? change->relative.value : NAN;
}

static struct prediction predict(const GPtrArray *rows, const char *metric)
{
    g_autofree double *foretold = g_new(double, rows->len), *measured = g_new(double, rows->len);
    g_autofree double *errors = g_new(double, rows->len);
    unsigned count = 0;
    array_foreach (const struct row *row, rows) {
        double counted = change_in(row, metric), timed = change_in(row, TIME_METRIC);
        if (!(counted > -1 && timed > -1))
            continue;
        foretold[count] = log1p(counted);
        measured[count] = log1p(timed);
        errors[count++] = fabs(counted - timed);
    }
    return (struct prediction){metric, count, pearson_correlation(foretold, measured, count),
                               count ? median(errors, count) : NAN};
}

GArray *predictions_of_time(const GPtrArray *rows)
{
    static const char *const predictors[] = {"Ir", "est_cycles", "est_wall_ns"};
    GArray *predictions = g_array_new(FALSE, FALSE, sizeof(struct prediction));
    for (size_t i = 0; i < G_N_ELEMENTS(predictors); i++) {
        struct prediction prediction = predict(rows, predictors[i]);
        if (prediction.benchmarks >= FEWEST_BENCHMARKS)
            g_array_append_val(predictions, prediction);
    }
    return predictions;
}
