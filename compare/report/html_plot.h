/* Graphs as inline SVG. Places are whole pixels, which no locale can misspell. */
#pragma once

#include "compare/report/html_page.h"

enum { PLOT_WIDTH = 560, PLOT_LEFT = 66, PLOT_RIGHT = 540, PLOT_TOP = 40, PLOT_FOOT = 36 };

struct axis {
    double low, high;                                 /* an empty range is widened */
    char *(*label)(double value, const void *detail); /* NULL for an axis without ticks */
    const void *detail;
    double (*snap)(double value, double distance); /* to a rounder tick; may be NULL */
};

struct plot {
    GString *out;
    int bottom; /* of the area for data */
    struct axis x, y;
};

/* A label for struct axis, whose detail is the name of a metric. */
char *plot_metric_label(double value, const void *metric);

/* Draws the title, the ticks, and @caption below them, which may be NULL. */
void plot_open(struct plot *plot, const char *title, const char *caption);
void plot_close(const struct plot *plot);

/* What lies outside an axis is put on its end. */
int plot_x(const struct plot *plot, double value);
int plot_y(const struct plot *plot, double value);

/* @anchor is "start", "middle" or "end". */
void plot_text(const struct plot *plot, int x, int y, const char *anchor, const char *text);
void plot_line(const struct plot *plot, const char *class, int x1, int y1, int x2, int y2);
void plot_dot(const struct plot *plot, const char *class, int x, int y, int radius, const char *tooltip);

/* The old and new samples of @metric, as histograms on one scale; nothing if neither side has two. */
void plot_distributions(GString *out, const struct row *row, const char *metric);

/* Each row's instructions against its wall time, or the changes in them; nothing if no row has both. */
void plot_counts_against_time(GString *out, const struct table *table);
