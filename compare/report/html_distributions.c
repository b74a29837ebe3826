#include "compare/report/html_plot.h"
#include "compare/verdict/couples.h"
#include "compare/wording.h"

enum { BINS = 48, BAND = 56, SIDES = 2 };

/* The scale leaves out this share of slow runs, so that one stall does not squeeze the rest into a bar. */
#define TAIL 0.05

struct side_samples {
    double *values; /* sorted */
    unsigned count;
    double median;
};

/* Raw times of different machines are never pooled. */
static struct side_samples samples_of(const struct result *result, const char *metric)
{
    const struct series *series = result ? result_series(result, metric) : NULL;
    g_autoptr(GArray) runs = series ? couples_of_runs(series, series) : NULL;
    if (!runs || !runs->len)
        return (struct side_samples){0};
    couples_keep_one_machine(runs);
    double *values = couples_firsts(runs);
    for (guint i = 0; result->per && metric_is_total(metric) && i < runs->len; i++)
        values[i] /= result->per;
    return (struct side_samples){values, runs->len, median(values, runs->len)};
}

static void draw_side(const struct plot *plot, const struct side_samples *side, const char *name, int floor,
                      const char *class)
{
    unsigned heights[BINS] = {0}, tallest = 1;
    for (unsigned i = 0; i < side->count && side->values[i] <= plot->x.high; i++) {
        int bin = (plot_x(plot, side->values[i]) - PLOT_LEFT) * BINS / (PLOT_RIGHT - PLOT_LEFT + 1);
        heights[bin]++;
        tallest = MAX(tallest, heights[bin]);
    }
    g_string_append_printf(plot->out, "<path class=\"bars %s\" d=\"", class);
    for (int bin = 0; bin < BINS; bin++)
        if (heights[bin])
            g_string_append_printf(plot->out, "M%d %dv-%dh%dV%dz", PLOT_LEFT + bin * (PLOT_RIGHT - PLOT_LEFT) / BINS,
                                   floor, (int)ceil((BAND - 8.0) * heights[bin] / tallest),
                                   (PLOT_RIGHT - PLOT_LEFT) / BINS, floor);
    g_string_append(plot->out, "\"/>");
    plot_line(plot, "grid", PLOT_LEFT, floor, PLOT_RIGHT, floor);
    plot_line(plot, class, plot_x(plot, side->median), floor, plot_x(plot, side->median), floor - BAND + 4);

    g_autofree char *runs = g_strdup_printf("%u runs", side->count);
    plot_text(plot, PLOT_LEFT - 6, floor - 26, "end", name);
    plot_text(plot, PLOT_LEFT - 6, floor - 12, "end", runs);
}

static void draw(GString *out, const struct side_samples sides[SIDES], const char *metric)
{
    struct plot plot = {out, PLOT_TOP, {INFINITY, 0, plot_metric_label, metric, NULL}, .y = {.high = 1}};
    for (int i = 0; i < SIDES; i++) {
        if (!sides[i].count)
            continue;
        plot.bottom += BAND;
        plot.x.low = fmin(plot.x.low, sides[i].values[0]);
        plot.x.high = fmax(plot.x.high, sides[i].values[sides[i].count - 1 - (unsigned)(sides[i].count * TAIL)]);
    }
    double margin = fmax(plot.x.high - plot.x.low, plot.x.high / 10) / 10;
    plot.x.low = fmax(plot.x.low - margin, 0);
    plot.x.high += margin;

    unsigned beyond = 0;
    for (int i = 0; i < SIDES; i++)
        for (unsigned j = 0; j < sides[i].count; j++)
            beyond += sides[i].values[j] > plot.x.high;
    g_autofree char *caption = g_strdup_printf(
        beyond ? "The line is the median. Slower runs off the scale: %u." : "The line is the median.", beyond);
    plot_open(&plot, metric_find(metric)->description, caption);
    bool both = sides[0].count && sides[1].count;
    if (sides[0].count)
        draw_side(&plot, &sides[0], "old", PLOT_TOP + BAND, "faint");
    if (sides[1].count)
        draw_side(&plot, &sides[1], both ? "new" : "", plot.bottom, "main");
    plot_close(&plot);
}

void plot_distributions(GString *out, const struct row *row, const char *metric)
{
    struct side_samples sides[SIDES] = {samples_of(row->old, metric), samples_of(row->new, metric)};
    if (MAX(sides[0].count, sides[1].count) > 1)
        draw(out, sides, metric);
    g_free(sides[0].values);
    g_free(sides[1].values);
}
