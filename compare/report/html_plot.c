#include "compare/report/html_plot.h"

#include "compare/wording.h"

#define MOST_TICKS 5

char *plot_metric_label(double value, const void *metric)
{
    return number_brief(value, unit_of(metric));
}

static double share_of(const struct axis *axis, double value)
{
    return fmin(fmax((value - axis->low) / (axis->high - axis->low), 0), 1);
}

int plot_x(const struct plot *plot, double value)
{
    return PLOT_LEFT + (int)lround(share_of(&plot->x, value) * (PLOT_RIGHT - PLOT_LEFT));
}

int plot_y(const struct plot *plot, double value)
{
    return plot->bottom - (int)lround(share_of(&plot->y, value) * (plot->bottom - PLOT_TOP));
}

void plot_text(const struct plot *plot, int x, int y, const char *anchor, const char *text)
{
    g_string_append_printf(plot->out, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">", x, y, anchor);
    html_text(plot->out, text);
    g_string_append(plot->out, "</text>");
}

void plot_line(const struct plot *plot, const char *class, int x1, int y1, int x2, int y2)
{
    g_string_append_printf(plot->out, "<path class=\"%s\" d=\"M%d %dL%d %d\"/>", class, x1, y1, x2, y2);
}

void plot_dot(const struct plot *plot, const char *class, int x, int y, int radius, const char *tooltip)
{
    g_string_append_printf(plot->out, "<circle class=\"%s\" cx=\"%d\" cy=\"%d\" r=\"%d\">", class, x, y, radius);
    html_element(plot->out, "title", tooltip);
    g_string_append(plot->out, "</circle>");
}

/* 1, 2 or 5 times a power of ten. */
static double tick_distance(const struct axis *axis)
{
    double least = (axis->high - axis->low) / MOST_TICKS, power = pow(10, floor(log10(least)));
    return power * (least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void draw_ticks(const struct plot *plot, const struct axis *axis)
{
    double distance = tick_distance(axis), first = ceil(axis->low / distance);
    for (int i = 0; axis->label && i <= MOST_TICKS && (first + i) * distance <= axis->high; i++) {
        double value = (first + i) * distance;
        value = axis->snap ? axis->snap(value, distance) : value;
        if (value < axis->low || value > axis->high)
            continue;
        g_autofree char *label = axis->label(value, axis->detail);
        int x = plot_x(plot, value), y = plot_y(plot, value);
        if (axis == &plot->x) {
            plot_line(plot, "grid", x, PLOT_TOP, x, plot->bottom);
            plot_text(plot, x, plot->bottom + 15, "middle", label);
        } else {
            plot_line(plot, "grid", PLOT_LEFT, y, PLOT_RIGHT, y);
            plot_text(plot, PLOT_LEFT - 6, y + 4, "end", label);
        }
    }
}

static void widen(struct axis *axis)
{
    double margin = axis->high > axis->low ? 0 : fmax(fabs(axis->high) / 100, 1);
    axis->low -= margin;
    axis->high += margin;
}

void plot_open(struct plot *plot, const char *title, const char *caption)
{
    widen(&plot->x);
    widen(&plot->y);
    g_string_append_printf(plot->out, "<svg class=\"plot\" viewBox=\"0 0 %d %d\"><text class=\"title\" y=\"16\">",
                           PLOT_WIDTH, plot->bottom + PLOT_FOOT);
    html_text(plot->out, title);
    g_string_append(plot->out, "</text>");
    draw_ticks(plot, &plot->x);
    draw_ticks(plot, &plot->y);
    if (caption)
        plot_text(plot, (PLOT_LEFT + PLOT_RIGHT) / 2, plot->bottom + PLOT_FOOT - 5, "middle", caption);
}

void plot_close(const struct plot *plot)
{
    g_string_append(plot->out, "</svg>\n");
}
