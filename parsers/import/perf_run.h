/* The counters of one run of perf stat in one cgroup, on their way from its names and units to ours. */
#pragma once

#include "parsers/import/perf_line.h"
#include "parsers/import/rows.h"

struct perf_run {
    char *cgroup;        /* empty without -G */
    GPtrArray *counters; /* in order of first mention */
};

struct perf_run *perf_run_new(const char *cgroup);
void perf_run_free(struct perf_run *run);

/* Whether @event is the run's first and has its total, so that meeting it again means another run. */
bool perf_run_began_with(const struct perf_run *run, const char *event);

/* Whether @line, which has no label to say so, is the total of the run's intervals. */
bool perf_run_is_summed_up_by(const struct perf_run *run, const struct perf_line *line);

/* Intervals add up, until a total replaces them. Of an event that is listed twice, the first reading counts. */
bool perf_run_add(struct perf_run *run, const struct perf_line *line, GError **error);

/* Adds one sample of each counter to the row of @command, which may be NULL, and of the cgroup. */
bool perf_run_finish(const struct perf_run *run, const char *command, struct rows *rows, GError **error);
