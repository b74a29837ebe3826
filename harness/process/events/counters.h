/*
 * Counts events in the children of this process, from their exec on, with all their threads and descendants.
 * The counters stay open from run to run, and each child inherits them. Free of GLib.
 */
#pragma once

#include "harness/process/events/events.h"
#include "parsers/perf_buffer.h"

#define COUNTERS_LIMIT 48

enum reading_state {
    READING_NOT_COUNTED, /* it was open, but never got a turn on the hardware */
    READING_COUNTED,
    READING_REFUSED,
    READING_UNKNOWN, /* no event has that name */
};

struct reading {
    enum reading_state state;
    int error;      /* the errno of a refusal */
    bool user_only; /* the kernel's share is left out */
    double value;
    double running; /* the share of the run that was counted; below 1, the value is scaled up */
};

struct counter {
    char name[64];
    struct reading opened; /* how opening it went */
    size_t part_count;
    int parts[CORE_KINDS_LIMIT];
    struct perf_count totals[CORE_KINDS_LIMIT]; /* at the last reading */
};

/* Starts out zeroed. */
struct counters {
    bool anchored[2]; /* for hardware events, and for software events */
    size_t count;
    struct counter items[COUNTERS_LIMIT];
};

/* Makes the next children count the events in @names, which ends with NULL. Returns whether that is a change. */
bool counters_select(struct counters *counters, char *const *names);

/* What each event has counted since the last reading. */
void counters_read(struct counters *counters, struct reading *readings);
