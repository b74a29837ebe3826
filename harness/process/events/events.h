/* perf_event's events, by the names that perf gives them. Free of GLib. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define CORE_KINDS_LIMIT 4

struct event {
    const char *name;
    uint32_t type;
    uint64_t config;
};

/* Every named event. */
extern const struct event events[];
extern const size_t event_count;

/* What a run counts unless told otherwise; few enough that common CPUs need not multiplex. Ends with NULL. */
extern const char *const usual_events[];

/*
 * Sets the type and config for a name in the table, a raw code such as r1a8, or
 * "@TYPE:CONFIG:CONFIG1:CONFIG2:USER_ONLY" in hexadecimal. False if it is none of them.
 */
bool event_find(const char *name, struct perf_event_attr *attributes);

/* Makes one copy of @attributes for each kind of core that needs its own, and returns how many: 1 unless hybrid. */
size_t event_split(const struct perf_event_attr *attributes, struct perf_event_attr parts[CORE_KINDS_LIMIT]);

/* perf_event_open(). If the kernel's share is forbidden, sets exclude_kernel and tries again. -1 with errno set. */
int event_open(struct perf_event_attr *attributes, pid_t process, int cpu);

/*
 * Opens an idle event that children do not inherit. While @process has one, the kernel never swaps its events with
 * a child's at a context switch, after which the child's exec would enable the originals. Before Linux 6.2, hardware
 * and software events need one each.
 */
int event_open_anchor(const struct perf_event_attr *like, pid_t process);
