#include "compare/report/detail.h"

#include "compare/report/cells.h"
#include "compare/report/culprits.h"
#include "compare/report/grid.h"
#include "compare/report/text.h"
#include "compare/verdict/correlation.h"
#include "compare/wording.h"

#define INDENT "  "

static void append_quoted(GString *out, const char *heading, const char *side, const char *text)
{
    if (!text || !*text)
        return;
    g_autofree char *lines = text_harmless_lines(text, INDENT "| ");
    g_string_append_printf(out, INDENT "%s%s:\n%s", heading, side, lines);
}

static void append_failure(GString *out, const struct result *result, const char *side)
{
    if (!result)
        return;
    append_quoted(out, "end of stderr", side, result->stderr_tail);
    append_quoted(out, "backtrace", side, result->backtrace);
}

void detail_append_failures(GString *out, const struct row *row)
{
    if (!row->new)
        return;
    append_failure(out, row->old, " on the old side");
    append_failure(out, row->new, row->old ? " on the new side" : "");
}

/* "A -> B", or "A to B", in exact numbers or as percentages; empty if either is unknown. */
static char *join_numbers(double first, const char *joint, double second, char *(*write)(double))
{
    if (isnan(first + second))
        return g_strdup("");
    g_autofree char *from = write(first), *to = write(second);
    return g_strconcat(from, joint, to, NULL);
}

void detail_append_functions(GString *out, const struct row *row)
{
    culprits_append(out, row->functions);
}

void detail_append_functions_once(GString *out, const struct table *table, const struct row *row)
{
    if (!row->functions->len)
        return;
    array_foreach (const struct row *whole, table->rows) {
        if (row->new && row->new->region && whole->new &&
            !whole->new->region &&g_str_equal(whole->new->name, row->new->name) &&
            culprits_are_alike(whole->functions, row->functions)) {
            g_string_append(out, INDENT "The same functions as for the whole program\n");
            return;
        }
    }
    detail_append_functions(out, row);
}

static char *value_text(const struct change *change, double value)
{
    if (isnan(value))
        return g_strdup("-");
    return change->kind == METRIC_COUNT ? cell_exact(value) : number_brief(value, unit_of(change->metric));
}

static char *evidence_text(const struct change *change)
{
    if (!isnan(change->pairs))
        return g_strdup_printf("%.0f pairs", change->pairs);
    g_autofree char *chance = isnan(change->p_value) ? NULL : number_format("%.2g", change->p_value);
    return g_strconcat(chance ? "p=" : "", chance, NULL);
}

static char *verdict_text(const struct change *change)
{
    if (!change->verdict || isnan(change->threshold))
        return g_strdup(change->verdict ? verdict_names[change->verdict] : "");
    g_autofree char *limit = number_format("%g", change->threshold * 100);
    return g_strdup_printf("%s at %s%%", verdict_names[change->verdict], limit);
}

static void add_compared(struct grid *grid, const struct change *change)
{
    grid_take(grid, value_text(change, change->old.value));
    grid_take(grid, value_text(change, change->new.value));
    grid_take(grid, change_text(change));
    grid_take(grid, join_numbers(change->relative.low, "..", change->relative.high, number_percent));
    grid_take(grid, evidence_text(change));
    grid_take(grid, verdict_text(change));
}

static void add_measured(struct grid *grid, const struct change *change, const struct result *result)
{
    const struct series *series = result_series(result, change->metric);
    unsigned runs = series ? series->values->len : result->count_runs;
    g_autofree char *low = value_text(change, change->new.low), *high = value_text(change, change->new.high);
    grid_take(grid, value_text(change, change->new.value));
    grid_take(grid, isnan(change->new.low) ? g_strdup("") : g_strconcat(low, "..", high, NULL));
    grid_take(grid, runs ? g_strdup_printf("%u", runs) : g_strdup(""));
    const struct metric *known = metric_find(change->metric);
    grid_add(grid, known ? known->description : "", NULL);
}

static void G_GNUC_PRINTF(2, 3) append_sentence(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *harmless = text_harmless(text);
    text_append_wrapped(out, INDENT, harmless);
}

static void append_side(GString *out, const struct result *result, const char *side)
{
    if (!result)
        return;
    array_foreach (const struct series *series, result->samples) {
        if (series->running < 1)
            append_sentence(out, "%s%s is scaled: its counter ran as little as %.0f%% of the time", side, series->name,
                            series->running * 100);
        if (series->scope)
            append_sentence(out, "%s%s covers %s mode only", side, series->name, series->scope);
    }
    struct companion companion = companion_of_slow_runs(result);
    if (companion.metric) {
        g_autofree char *correlation = number_format("%.2f", companion.correlation);
        append_sentence(out, "%sthe slow runs have more %s (rank correlation %s over %u runs)", side, companion.metric,
                        correlation, companion.runs);
    }
}

static void append_kind(GString *out, const struct table *table, const struct row *row, enum metric_kind kind)
{
    const char *name = kind == METRIC_COUNT ? "Count" : "Median";
    const char *range = kind == METRIC_COUNT ? "Spread" : "95% interval";
    const char *const compared[] = {name, "Old", "New", "Change", range, "", "Verdict", NULL};
    const char *const measured[] = {name, "Value", range, "Runs", "", NULL};
    g_autoptr(grid) grid = grid_new(table->comparison ? "lrrrrrl" : "lrrrl");
    grid_add_headings(grid, table->comparison ? compared : measured);
    bool any = false;
    changes_foreach (change, row) {
        if (change->kind != kind)
            continue;
        any = true;
        grid_add(grid, change->metric, NULL);
        struct change shown = change_for_one(change, row_result(row));
        if (table->comparison)
            add_compared(grid, &shown);
        else
            add_measured(grid, &shown, row->new);
    }
    if (any)
        grid_print(grid, out, INDENT);
}

void detail_append_metrics(GString *out, const struct table *table, const struct row *row)
{
    const struct result *result = row_result(row);
    if (row->old && row->old->command && g_strcmp0(row->old->command, result->command))
        append_sentence(out, "old command: %s", row->old->command);
    if (result->command)
        append_sentence(out, "command: %s", result->command);
    append_kind(out, table, row, METRIC_COUNT);
    append_kind(out, table, row, METRIC_SAMPLE);
    fields_foreach (node, result->absent)
        append_sentence(out, "no %s: %s", field_key(node), field_value(node));
    append_side(out, row->old, "old side: ");
    append_side(out, row->new, table->comparison ? "new side: " : "");
}

void detail_append_predictions(GString *out, const struct table *table)
{
    g_autoptr(GArray) predictions = predictions_of_time(table->rows);
    if (!predictions->len)
        return;
    g_autoptr(grid) grid = grid_new("lrrr");
    grid_add_headings(grid, (const char *[]){"Count", "Benchmarks", "Correlation", "Median error", NULL});
    items_foreach (const struct prediction, prediction, predictions) {
        g_autofree char *points = number_format("%.1f", prediction->median_error * 100);
        grid_add(grid, prediction->metric, NULL);
        grid_take(grid, g_strdup_printf("%u", prediction->benchmarks));
        grid_take(grid,
                  isnan(prediction->correlation) ? g_strdup("-") : number_format("%.2f", prediction->correlation));
        grid_take(grid, g_strconcat(points, " points", NULL));
    }
    g_string_append(out, "How well the counts predicted the change in wall time\n");
    grid_print(grid, out, INDENT);
}
