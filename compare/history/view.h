/* Reports on a history. */
#pragma once

#include "compare/history/history.h"
#include "compare/report/report.h"

struct history_view {
    const struct history *history;
    const struct report_options *options;
    bool unicode;         /* sparklines may be drawn with blocks */
    bool hide_suspicions; /* for those who have rerun what they could */
    json_t *extra;        /* further keys for JSON; may be NULL */
};

/* Each returns the whole report. */
char *history_render_table(const struct history_view *view);
char *history_render_json(const struct history_view *view);
char *history_render_markdown(const struct history_view *view);
char *history_render_html(const struct history_view *view);

/* The identity of @row and the keys of @rest, which it takes over. */
json_t *json_about_row(const struct result *row, json_t *rest);

/* NULL for any other number. */
json_t *json_if_finite(double number);
