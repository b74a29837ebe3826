/* The counters of one run of perf stat, on their way from its names and units to ours. */
#ifndef PARSERS_IMPORT_PERF_RUN_H
#define PARSERS_IMPORT_PERF_RUN_H

#include "parsers/import/rows.h"

/* One line of perf's, as text. What the line lacks is empty. */
struct perf_line {
    const char *interval;
    const char *value;
    const char *unit;
    const char *event;
    const char *running_ns;
    const char *running_percent;
};

struct perf_run {
    char *command;       /* NULL if the file does not say */
    GPtrArray *counters; /* in order of first mention */
};

typedef struct perf_run perf_run;

struct perf_run perf_run_start(void);
void perf_run_clear(struct perf_run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(perf_run, perf_run_clear)

/* Whether @event is the run's first, so that meeting it again outside intervals means another run. */
bool perf_run_began_with(const struct perf_run *run, const char *event);

/* Intervals add up. Of an event that is listed twice, the first reading counts. */
bool perf_run_add(struct perf_run *run, const struct perf_line *line, GError **error);

/* Adds one sample of each counter to the command's row, and empties @run. */
bool perf_run_finish(struct perf_run *run, struct rows *rows, GError **error);

#endif
