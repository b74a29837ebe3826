/* What the cells of the table say. */
#include "compare/report/table.h"
#include "compare/wording.h"

#define NOTHING "-"

static const struct {
    char mark;
    enum tone tone;
} looks[] = {
    [VERDICT_IMPROVED] = {0, TONE_GOOD},       [VERDICT_INCONCLUSIVE] = {'?', TONE_DOUBTFUL},
    [VERDICT_ACCEPTED] = {'!', TONE_DOUBTFUL}, [VERDICT_REGRESSED] = {'!', TONE_BAD},
    [VERDICT_FAILED] = {0, TONE_BAD},
};

char *change_text(const struct change *change)
{
    if (isfinite(change->relative.value))
        return number_percent(change->relative.value);
    if (isnan(change->difference))
        return g_strdup(NOTHING);
    g_autofree char *amount = number_brief(change->difference, unit_of(change->metric));
    return g_strconcat(change->difference > 0 ? "+" : "", amount, NULL);
}

static struct estimate divide(struct estimate total, double divisor)
{
    return (struct estimate){total.value / divisor, total.low / divisor, total.high / divisor};
}

struct change change_for_one(const struct change *change, const struct result *result)
{
    struct change shown = *change;
    if (!result->per || !metric_is_total(change->metric))
        return shown;
    shown.old = divide(change->old, result->per);
    shown.new = divide(change->new, result->per);
    shown.difference /= result->per;
    return shown;
}

struct change change_for_export(const struct change *change, const struct row *row)
{
    return row_result(row)->group ? change_for_one(change, row_result(row)) : *change;
}

static struct cell cell_of_change(const struct change *total, const struct row *row, const struct table *table)
{
    struct change for_one = change_for_one(total, row_result(row));
    const struct change *change = &for_one;
    g_autofree char *text = table->comparison ? change_text(change)
                            : g_str_equal(change->metric, "Ir")
                                ? number_exact(round(change->new.value * 10) / 10)
                                : number_brief(change->new.value, unit_of(change->metric));
    bool shown = !g_str_equal(text, NOTHING);
    bool noise = shown && change->within_noise && !g_str_equal(text, "0.0%");
    enum verdict verdict = change->drifted && !change->direction ? VERDICT_UNCHANGED : change->verdict;
    return (struct cell){g_strconcat(noise ? "~" : "", text, shown && change->scaled ? "*" : "", NULL),
                         looks[verdict].mark, looks[verdict].tone};
}

static struct cell cell_of_drift(const struct change *change)
{
    enum verdict verdict = change->drifted ? change->verdict : VERDICT_NONE;
    return (struct cell){isfinite(change->drift) ? number_percent(change->drift) : g_strdup(NOTHING),
                         looks[verdict].mark, looks[verdict].tone};
}

static const char *state_of(const struct row *row)
{
    const struct result *result = row_result(row);
    if (result->status != STATUS_OK)
        return status_names[result->status];
    if (row->verdict)
        return verdict_names[row->verdict];
    return result_was_counted(result) ? stability_names[result->stability] : status_names[STATUS_OK];
}

void table_fill_line(const struct table *table, struct line *line)
{
    const struct row *row = line->row;
    items_foreach (const struct column, column, table->columns) {
        const struct change *change = row_change(row, column->metric);
        struct cell cell = !change               ? (struct cell){.text = g_strdup(NOTHING)}
                           : column->shows_drift ? cell_of_drift(change)
                                                 : cell_of_change(change, row, table);
        g_array_append_val(line->cells, cell);
    }
    bool status_says_more = row->new && (row->new->status == STATUS_TIMEOUT || row->new->status == STATUS_SKIPPED);
    line->verdict = table->comparison && !status_says_more ? verdict_names[row->verdict] : state_of(row);
    line->tone = row->outcome == OVERALL_PASS ? looks[row->verdict].tone : TONE_BAD;
}

enum { LEAST, MOST, MEAN, STATISTICS };

/* Returns how many rows took part. Failed rows never do, nor do changes from zero, nor in the mean changes to zero. */
static unsigned summarise_column(const struct table *table, const struct column *column, double *statistics)
{
    double logarithms = 0;
    unsigned rows = 0, ratios = 0;
    statistics[LEAST] = statistics[MOST] = NAN;
    array_foreach (const struct row *row, table->rows) {
        const struct change *change = row->verdict == VERDICT_FAILED ? NULL : row_change(row, column->metric);
        double fraction = !change ? NAN : column->shows_drift ? change->drift : change->relative.value;
        if (!isfinite(fraction))
            continue;
        rows++;
        statistics[LEAST] = fmin(statistics[LEAST], fraction);
        statistics[MOST] = fmax(statistics[MOST], fraction);
        if (fraction > -1) {
            logarithms += log1p(fraction);
            ratios++;
        }
    }
    statistics[MEAN] = ratios ? expm1(logarithms / ratios) : NAN;
    return rows;
}

void table_summarise(struct table *table)
{
    static const char *const titles[] = {[LEAST] = "Min", [MOST] = "Max", [MEAN] = "Geometric mean"};
    for (int i = 0; i < STATISTICS; i++)
        g_ptr_array_add(table->summary, line_new(NULL, g_strdup(titles[i])));

    unsigned most_rows = 0;
    for (guint column = 0; column < table->columns->len; column++) {
        double statistics[STATISTICS];
        unsigned rows = summarise_column(table, table_column(table, column), statistics);
        most_rows = MAX(most_rows, rows);
        for (int i = 0; i < STATISTICS; i++) {
            struct cell cell = {.text = isnan(statistics[i]) ? g_strdup(NOTHING) : number_percent(statistics[i])};
            g_array_append_val(((struct line *)table->summary->pdata[i])->cells, cell);
        }
    }
    if (!most_rows || table->rows->len < 2)
        g_ptr_array_set_size(table->summary, 0);
}
