/* One function for each format. Each returns the whole report. */
#ifndef COMPARE_REPORT_FORMATS_H
#define COMPARE_REPORT_FORMATS_H

#include "compare/report/table.h"

char *render_terminal(const struct table *table);
char *render_json(const struct table *table);
char *render_markdown(const struct table *table);
char *render_junit(const struct table *table);
char *render_csv(const struct table *table);
char *render_bencher(const struct table *table);
char *render_github_action(const struct table *table);
char *render_lnt(const struct table *table);

/* "events", "bytes" or "ns". */
const char *unit_name(const char *metric);

#endif
