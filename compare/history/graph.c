#include "compare/history/graph.h"

#include "compare/history/sheet.h"
#include "compare/history/sparkline.h"
#include "compare/report/html_plot.h"
#include "compare/wording.h"

enum { HEIGHT = 170, MOST_MARKS = 60, MOST_DOTS = 160, LABEL_DIGITS = 7, LABEL_ROOM = 54 };
enum { SPARK_POINTS = 60, SPARK_WIDTH = 120, SPARK_HEIGHT = 20 };

void open_commit_link(GString *out, const struct history *history, unsigned position)
{
    html_text(g_string_append(out, "<a href=\""), history->commit_url ? history->commit_url : "#commit-");
    g_string_append_printf(out, "%s\">", history_revision(history, position)->id);
}

/* As printf() would, several times faster: a long history has a million of them. */
static void append_place(GString *out, char command, unsigned x, unsigned y)
{
    char text[24], *start = text + sizeof text;
    for (int i = 0; i < 2; i++, y = x) {
        do
            *--start = (char)('0' + y % 10);
        while (y /= 10);
        *--start = i ? command : ' ';
    }
    g_string_append_len(out, start, text + sizeof text - start);
}

/* Of the points in one column of pixels, only the extremes are drawn. */
static void draw_line(const struct plot *plot, const GArray *points, const char *class)
{
    g_string_append_printf(plot->out, "<path class=\"%s\" stroke-linecap=\"round\" d=\"", class);
    const struct point *point = (struct point *)points->data, *end = point + points->len;
    append_place(plot->out, 'M', plot_x(plot, point->commit), plot_y(plot, point->value));
    double commits_a_pixel = (plot->x.high - plot->x.low) / (PLOT_RIGHT - PLOT_LEFT);
    while (point < end) {
        const struct point *first = point, *least = point, *most = point;
        for (; point < end && point->commit - first->commit < commits_a_pixel; point++) {
            least = point->value < least->value ? point : least;
            most = point->value > most->value ? point : most;
        }
        const struct point *earlier = MIN(least, most), *later = MAX(least, most);
        int y = plot_y(plot, earlier->value);
        append_place(plot->out, 'L', plot_x(plot, earlier->commit), y);
        if (plot_y(plot, later->value) != y)
            append_place(plot->out, 'L', plot_x(plot, later->commit), plot_y(plot, later->value));
    }
    g_string_append(plot->out, "\"/>");
}

static void draw_dots(const struct plot *plot, const struct history *history, const struct trend *trend)
{
    items_foreach (const struct point, point, trend->points) {
        const char *machine = history_basis(history, point->basis)->machine;
        g_autofree char *value =
            machine ? plot_metric_label(point->value, trend->metric) : number_exact(round(point->value * 10) / 10);
        g_autofree char *commit = commit_words(history, point->commit);
        g_autofree char *tooltip = g_strconcat(value, " at ", commit, machine ? ", on machine " : NULL, machine, NULL);
        if (history->commit_url)
            open_commit_link(plot->out, history, point->commit);
        plot_dot(plot, point->basis == trend->basis ? "main" : "other", plot_x(plot, point->commit),
                 plot_y(plot, point->value), 2, tooltip);
        g_string_append(plot->out, history->commit_url ? "</a>" : "");
    }
}

static const struct effect *effect_on(const struct step *step, const char *metric)
{
    for (guint i = 0; i < step->effects->len; i++)
        if (g_str_equal(step_effect(step, i)->metric, metric))
            return step_effect(step, i);
    return NULL;
}

static void draw_steps(const struct plot *plot, const struct graph *graph, const char *metric)
{
    int labelled = G_MAXINT;
    for (guint i = 0, marks = 0; i < graph->steps->len && marks < MOST_MARKS; i++) {
        const struct step *step = graph->steps->pdata[i];
        const struct effect *effect = effect_on(step, metric);
        if (!effect)
            continue;
        marks++;
        bool suspected = step->state == STEP_SUSPECTED;
        int right = plot_x(plot, step->to) + 2, left = plot_x(plot, step->from) - 2;
        g_autofree char *change = change_words(metric, effect->change), *suspects = step_suspects(graph->history, step);
        g_autofree char *tooltip = g_strconcat(suspected ? "suspected: " : "", change, ": ", suspects, NULL);
        open_commit_link(plot->out, graph->history, step->to);
        html_element(plot->out, "title", tooltip);
        g_string_append_printf(plot->out, "<rect class=\"band %s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>",
                               tone_classes[suspected            ? TONE_DOUBTFUL
                                            : effect->change > 0 ? TONE_BAD
                                                                 : TONE_GOOD],
                               left, PLOT_TOP, right - left, plot->bottom - PLOT_TOP);
        if (labelled - right >= LABEL_ROOM) {
            g_autofree char *id =
                g_strdup_printf("%.*s%s", LABEL_DIGITS, history_revision(graph->history, step->to)->id,
                                suspected || step->to - step->from > 1 ? "?" : "");
            plot_text(plot, labelled = right, PLOT_TOP - 5, "end", id);
        }
        g_string_append(plot->out, "</a>");
    }
}

static void draw_troubles(const struct plot *plot, const struct graph *graph, const struct trend *trend)
{
    const GArray *ruptures = graph->track->ruptures, *failures = graph->track->failures;
    for (guint i = MAX(ruptures->len, MOST_MARKS) - MOST_MARKS; trend->kind == METRIC_COUNT && i < ruptures->len; i++) {
        int x = plot_x(plot, g_array_index(ruptures, struct rupture, i).to - 0.5);
        plot_line(plot, "guide", x, PLOT_TOP, x, plot->bottom);
    }
    for (guint i = MAX(failures->len, MOST_MARKS) - MOST_MARKS; i < failures->len; i++) {
        unsigned commit = g_array_index(failures, unsigned, i);
        g_autofree char *words = commit_words(graph->history, commit),
                        *tooltip = g_strconcat("failed on ", words, NULL);
        plot_dot(plot, "doubtful", plot_x(plot, commit), plot->bottom, 3, tooltip);
    }
}

static void draw_date(const struct plot *plot, const struct history *history, unsigned position, const char *anchor)
{
    const struct revision *revision = history_revision(history, position);
    g_autofree char *date = revision_date(revision);
    g_autofree char *text = g_strdup_printf("%s %.*s", date, LABEL_DIGITS, revision->id);
    plot_text(plot, plot_x(plot, position), plot->bottom + 16, anchor, text);
}

void graph_append(GString *out, const struct graph *graph, const struct trend *trend)
{
    unsigned first = G_MAXUINT, last = graph->history->revisions->len - 1;
    array_foreach (const struct trend *trend, graph->track->trends)
        first = MIN(first, trend_point(trend, 0)->commit);
    struct plot plot = {
        out, HEIGHT, {.low = first, .high = last}, {INFINITY, 0, plot_metric_label, trend->metric, NULL}};
    for (guint i = 0; i < trend->points->len; i++) {
        plot.y.low = MIN(plot.y.low, trend_point(trend, i)->value);
        plot.y.high = MAX(plot.y.high, trend_point(trend, i)->value);
    }
    if (plot.y.high == 0)
        return;
    double margin = (plot.y.high - plot.y.low) / 12;
    plot.y.low -= margin;
    plot.y.high += margin;
    trend_widen_scale(trend, &plot.y.low, &plot.y.high);

    g_autoptr(GPtrArray) parts = trend_split(trend);
    const struct metric *known = metric_find(trend->metric);
    plot_open(&plot, known ? known->description : trend->metric,
              parts->len > 1 ? "Separate lines come from other machines or set-ups, and are never compared." : NULL);
    draw_date(&plot, graph->history, last, "end");
    if (first < last)
        draw_date(&plot, graph->history, first, "start");
    draw_steps(&plot, graph, trend->metric);
    draw_troubles(&plot, graph, trend);
    array_foreach (const GArray *points, parts)
        draw_line(&plot, points, g_array_index(points, struct point, 0).basis == trend->basis ? "main" : "other");
    if (graph->dots && trend->points->len <= MOST_DOTS)
        draw_dots(&plot, graph->history, trend);
    plot_close(&plot);
}

void graph_append_sparkline(GString *out, const struct trend *trend)
{
    double levels[SPARK_POINTS];
    unsigned count = sparkline_levels(trend, levels, SPARK_POINTS);
    g_string_append_printf(out, "<svg class=\"spark\" width=\"%d\" height=\"%d\"><path d=\"", SPARK_WIDTH,
                           SPARK_HEIGHT);
    for (unsigned i = 0, places = MAX(count, 2); i < places; i++)
        append_place(out, i ? 'L' : 'M', 1 + i * (SPARK_WIDTH - 2) / (places - 1),
                     SPARK_HEIGHT - 1 - lround(levels[MIN(i, count - 1)] * (SPARK_HEIGHT - 2)));
    g_string_append(out, "\"/></svg>");
}
