/* Both axes are logarithmic: of the ratios in a comparison, and of the values for one side. */
#include "compare/report/html_plot.h"
#include "compare/report/text.h"
#include "compare/wording.h"

#define HEIGHT 300
#define LEAST_RANGE 0.04 /* about 10% */
#define MOST_LABELS 8
#define LABEL_WIDTH 20 /* characters */
#define LABEL_HEIGHT 12

static double place_of(const struct table *table, const struct row *row, const char *metric)
{
    const struct change *change = row->verdict == VERDICT_FAILED ? NULL : row_change(row, metric);
    return !change ? NAN
                   : log10(table->comparison ? 1 + change->relative.value
                                             : change_for_one(change, row_result(row)).new.value);
}

static char *label(double logarithm, const void *metric)
{
    return metric ? plot_metric_label(pow(10, logarithm), metric) : number_percent(pow(10, logarithm) - 1);
}

/* To the coarsest multiple of 1 or 5 times a power of ten that keeps a tick near its place. */
static double snap(double logarithm, double distance)
{
    double value = pow(10, logarithm), room = value * fmin(distance, 0.5);
    double unit = pow(10, floor(log10(room)));
    unit *= room >= 5 * unit ? 5 : 1;
    return log10(round(value / unit) * unit);
}

static void include(struct axis *axis, double value)
{
    axis->low = fmin(axis->low, value);
    axis->high = fmax(axis->high, value);
}

static void add_margins(struct axis *axis)
{
    double margin = fmax(axis->high - axis->low, LEAST_RANGE) / 8;
    axis->low -= margin;
    axis->high += margin;
}

struct labels {
    int x[MOST_LABELS], y[MOST_LABELS];
    unsigned count;
};

/* False if a label there could run into another. */
static bool take_place(struct labels *labels, int x, int y)
{
    for (unsigned i = 0; i < labels->count; i++)
        if (ABS(labels->y[i] - y) < LABEL_HEIGHT && ABS(labels->x[i] - x) < PLOT_WIDTH / 3)
            return false;
    if (labels->count == MOST_LABELS)
        return false;
    labels->x[labels->count] = x;
    labels->y[labels->count++] = y;
    return true;
}

static void draw_point(const struct plot *plot, const struct line *line, unsigned number, double x, double y,
                       bool named)
{
    g_autofree char *across = label(x, plot->x.detail), *up = label(y, plot->y.detail);
    g_autofree char *tooltip = g_strdup_printf("%s: counts %s, time %s", line->title, across, up);
    int left = plot_x(plot, x), top = plot_y(plot, y);
    g_string_append_printf(plot->out, "<a href=\"#benchmark-%u\">", number);
    plot_dot(plot, line->tone ? tone_classes[line->tone] : "main", left, top, 4, tooltip);
    if (named) {
        g_autofree char *harmless = text_harmless(line->title), *name = text_shorten(harmless, LABEL_WIDTH);
        bool leftwards = left > PLOT_WIDTH * 3 / 4;
        plot_text(plot, left + (leftwards ? -7 : 7), top - 6, leftwards ? "end" : "start", name);
    }
    g_string_append(plot->out, "</a>");
}

static void draw(GString *out, const struct table *table, const char *metric)
{
    struct plot plot = {out,
                        HEIGHT,
                        {INFINITY, -INFINITY, label, table->comparison ? NULL : metric, snap},
                        {INFINITY, -INFINITY, label, table->comparison ? NULL : "wall_ns", snap}};
    array_foreach (const struct row *row, table->rows) {
        double x = place_of(table, row, metric), y = place_of(table, row, "wall_ns");
        if (isfinite(x + y)) {
            include(&plot.x, x);
            include(&plot.y, y);
        }
    }
    if (plot.x.low > plot.x.high)
        return;
    if (table->comparison) {
        include(&plot.x, fmin(plot.y.low, 0));
        include(&plot.x, fmax(plot.y.high, 0));
        plot.y = plot.x;
    }
    add_margins(&plot.x);
    add_margins(&plot.y);

    const char *description = metric_find(metric)->description;
    g_autofree char *title = g_strconcat("wall time against ", description, NULL);
    g_autofree char *caption =
        g_strconcat(description, table->comparison ? "; on the diagonal, they foretold the change in time" : "", NULL);
    plot_open(&plot, title, caption);
    if (table->comparison)
        plot_line(&plot, "guide", PLOT_LEFT, plot.bottom, PLOT_RIGHT, PLOT_TOP);
    struct labels labels = {0};
    for (guint i = 0; i < table->lines->len; i++) {
        const struct line *line = table->lines->pdata[i];
        double x = place_of(table, line->row, metric), y = place_of(table, line->row, "wall_ns");
        if (isfinite(x + y))
            draw_point(&plot, line, i, x, y,
                       (line->tone == TONE_BAD || line->tone == TONE_GOOD || !table->comparison) &&
                           take_place(&labels, plot_x(&plot, x), plot_y(&plot, y)));
    }
    plot_close(&plot);
}

void plot_counts_against_time(GString *out, const struct table *table)
{
    draw(out, table, "Ir");
    draw(out, table, "est_cycles");
    draw(out, table, "est_wall_ns");
}
