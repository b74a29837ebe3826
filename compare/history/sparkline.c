#include "compare/history/sparkline.h"

/* The least height of a graph, in thresholds. */
#define LEAST_SCALE 4
#define THRESHOLD_OF_UNGATED 0.01

/* The median of this many points stands for a longer stretch. */
#define POINTS_A_LEVEL 9

#define GLYPHS 8

const struct point *trend_latest(const struct trend *trend)
{
    const struct point *point = trend_point(trend, trend->points->len - 1);
    while (point->basis != trend->basis)
        point--;
    return point;
}

void trend_widen_scale(const struct trend *trend, double *low, double *high)
{
    double threshold = isnan(trend->threshold) ? THRESHOLD_OF_UNGATED : trend->threshold;
    double least = *high > 0 ? *high * LEAST_SCALE * CLAMP(threshold, 1e-6, 0.2) : 1;
    double lacking = fmax(least - (*high - *low), 0) / 2;
    *low = fmax(*low - lacking, 0);
    *high += lacking;
}

unsigned sparkline_levels(const struct trend *trend, double *levels, unsigned count)
{
    g_autofree double *values = g_new(double, trend->points->len);
    size_t total = 0;
    for (guint i = 0; i < trend->points->len; i++)
        if (trend_point(trend, i)->basis == trend->basis)
            values[total++] = trend_point(trend, i)->value;

    count = MIN(count, total);
    double low = INFINITY, high = 0;
    for (unsigned i = 0; i < count; i++) {
        size_t end = (i + 1) * total / count, size = MIN(end - i * total / count, POINTS_A_LEVEL);
        /* The last level is the newest point, so that tonight's step shows. */
        levels[i] = i + 1 == count ? values[total - 1] : median(values + end - size, size);
        low = fmin(low, levels[i]);
        high = fmax(high, levels[i]);
    }
    trend_widen_scale(trend, &low, &high);
    for (unsigned i = 0; i < count; i++)
        levels[i] = CLAMP((levels[i] - low) / (high - low), 0, 1);
    return count;
}

char *sparkline_text(const struct trend *trend, unsigned width, bool unicode)
{
    g_autofree double *levels = g_new(double, width);
    GString *text = g_string_new(NULL);
    for (unsigned i = 0, count = sparkline_levels(trend, levels, width); i < count; i++) {
        /* A flat line lies at one half, and must not flicker between two glyphs. */
        int level = MIN((int)(levels[i] * (GLYPHS - 1) + 0.25), GLYPHS - 1);
        g_string_append_unichar(text, unicode ? 0x2581 + level : "_.,-=+*#"[level]);
    }
    return g_string_free(text, FALSE);
}
