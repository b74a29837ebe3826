/* One function for each format. Each returns the report, less what it has drained. */
#pragma once

#include "compare/report/table.h"

char *render_terminal(const struct table *table);
char *render_json(const struct table *table);
char *render_markdown(const struct table *table);
char *render_html(const struct table *table);
char *render_junit(const struct table *table);
char *render_csv(const struct table *table);
char *render_bencher(const struct table *table);
char *render_github_action(const struct table *table);
char *render_lnt(const struct table *table);

/* For between two rows, where nothing will look back into @out. */
void report_drain(const struct table *table, GString *out);

/* An SGR code for each tone, or NULL. */
extern const char *const tone_colours[];

/* Appends @text, escaped and clipped, and the bar that ends its cell. */
void markdown_append_cell(GString *out, const char *text, enum tone tone);

/* "events", "bytes" or "ns". */
const char *unit_name(const char *metric);
