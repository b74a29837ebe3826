/* Which metrics get a column. One that no row has never does. */
#include "compare/report/table.h"

/* Where none of the usual metrics was measured, this many others stand in. */
#define STAND_INS 6

#define DRIFT_METRIC "Ir"

static const struct {
    const char *metric;
    const char *unless; /* a better one that takes its room */
} usual_metrics[] = {
    {"size_bytes", "est_wall_ns"},
    {"allocs", "peak_bytes"},
    {"Ir", NULL},
    {"est_cycles", NULL},
    {"est_wall_ns", NULL},
    {"peak_bytes", NULL},
    {"cycles", NULL},
    {"cpu_ns", NULL},
    {"wall_ns", NULL},
    {"max_rss_bytes", "peak_bytes"},
};

static bool is_measured(const struct table *table, const char *metric)
{
    array_foreach (const struct row *row, table->rows)
        if (row_change(row, metric))
            return true;
    return false;
}

/* Returns whether some row has @metric. It gets a column if it is @wanted, is gated by the user, or stands out. */
static bool offer(struct table *table, const char *metric, bool wanted)
{
    for (guint i = 0; i < table->columns->len; i++)
        if (g_str_equal(table_column(table, i)->metric, metric))
            return true;

    const struct metric *known = metric_find(metric);
    struct column column = {.importance = table->options->columns ? IMPORTANCE_ESSENTIAL : IMPORTANCE_USUAL};
    array_foreach (const struct row *row, table->rows) {
        const struct change *change = row_change(row, metric);
        if (!change)
            continue;
        column.metric = change->metric;
        column.heading = known ? known->heading : change->metric;
        column.kind = change->kind;
        if (change->verdict)
            column.importance =
                MAX(column.importance, change->verdict == VERDICT_UNCHANGED ? IMPORTANCE_GATED : IMPORTANCE_MARKED);
        wanted |= change->verdict && known && !known->default_threshold;
    }
    if (column.metric && (wanted || column.importance == IMPORTANCE_MARKED))
        g_array_append_val(table->columns, column);
    return column.metric;
}

static void offer_usual(struct table *table)
{
    for (size_t i = 0; i < G_N_ELEMENTS(usual_metrics); i++)
        if (!usual_metrics[i].unless || !is_measured(table, usual_metrics[i].unless))
            offer(table, usual_metrics[i].metric, true);
    for (size_t i = 0; i < metric_count; i++)
        offer(table, metrics[i].name, false);
    if (table->columns->len)
        return;
    array_foreach (const struct row *row, table->rows)
        changes_foreach (change, row)
            if (table->columns->len < STAND_INS)
                offer(table, change->metric, true);
}

static void offer_drift(struct table *table)
{
    array_foreach (const struct row *row, table->rows) {
        const struct change *change = row_change(row, DRIFT_METRIC);
        if (change && !isnan(change->drift)) {
            struct column column = {DRIFT_METRIC, "Drift", METRIC_COUNT, IMPORTANCE_ESSENTIAL, true};
            g_array_append_val(table->columns, column);
            return;
        }
    }
}

static int compare_kinds(const void *a, const void *b)
{
    return (int)((const struct column *)a)->kind - (int)((const struct column *)b)->kind;
}

void table_choose_columns(struct table *table)
{
    for (char **metric = table->options->columns; metric && *metric; metric++)
        if (!offer(table, *metric, true))
            g_ptr_array_add(table->absences, g_strdup_printf("No benchmark has %s.", *metric));
    if (!table->options->columns)
        offer_usual(table);
    offer_drift(table);
    g_array_sort(table->columns, compare_kinds);
}
