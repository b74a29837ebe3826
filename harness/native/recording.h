/* Reads perf_event's records of one run as they come, from all its processes and threads, in the order of time. */
#pragma once

#include "harness/process/launcher.h"
#include "parsers/perf_record.h"

#define RECORDING_EVENTS_LIMIT 2

struct recording {
    /* What to record, how often, and with which registers. They gain exclude_kernel if the kernel is forbidden. */
    struct perf_event_attr events[RECORDING_EVENTS_LIMIT];
    size_t event_count;
    void (*handle)(const struct perf_record *record, size_t event, void *data);
    void *data;

    uint64_t totals[RECORDING_EVENTS_LIMIT]; /* how often each event occurred, recorded or not */
    int refusal;                             /* the errno, if the run failed since an event could not be opened */
};

/* Like launcher_run(). */
bool recording_run(struct recording *recording, struct launcher *launcher, const struct launch *launch,
                   struct outcome *outcome, GError **error);
