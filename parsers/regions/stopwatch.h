/* A framework reads the clock where its timing starts and stops, and tally's stopwatch notes every count there. */
#pragma once

#include "parsers/model/profile.h"
#include "parsers/model/results.h"

enum lap_kind {
    LAP_DATE,        /* CLOCK_REALTIME and its like */
    LAP_UPTIME,      /* CLOCK_MONOTONIC and its like */
    LAP_PROCESS_CPU, /* getrusage() too */
    LAP_THREAD_CPU,
    LAP_MARK, /* the entry of a function; LAP_MARK + N is for the Nth that was named */
};

/* One read of a clock, or one mark. */
struct lap {
    guint64 number; /* among those of the whole run */
    unsigned process, thread, kind;
    int64_t time;       /* nanoseconds, as the program was told; 0 for a mark */
    guint64 stack;      /* the stack pointer, which tells reads from different places apart */
    const char *counts; /* of the whole process so far; they stay text until an interval needs them */
};

/* From one lap to a later one of the same process, by their places in the stopwatch. */
struct interval {
    guint open, close;
};

struct stopwatch {
    GArray *laps; /* struct lap: each process's in order, one process after the other */
    GPtrArray *lines, *profiles;
};

/* @profiles has a struct profile for every process of one run. They lose the lines of their laps, which are many. */
struct stopwatch *stopwatch_take(GPtrArray *profiles, GError **error);
void stopwatch_free(struct stopwatch *stopwatch);
DEFINE_AUTOPTR(stopwatch)

static inline const struct lap *stopwatch_lap(const struct stopwatch *stopwatch, guint place)
{
    return &g_array_index(stopwatch->laps, struct lap, place);
}

/* Sorts @intervals and joins those that overlap, as do those of several threads. Returns the counts inside them. */
struct result *stopwatch_sum(const struct stopwatch *stopwatch, GArray *intervals, GError **error);
