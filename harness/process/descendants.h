/* The living processes below one, and what /proc tells of them. */
#pragma once

#include "parsers/model/error.h"

#include <sys/types.h>

/* Appends their ids to @ids, which holds pid_t. */
void descendants_list(pid_t ancestor, GArray *ids);

/* Whether one of them has a TCP or Unix socket that listens. */
bool descendants_listen(const GArray *ids);

/* In nanoseconds, with that of the children that they have waited for. */
int64_t descendants_cpu_time(const GArray *ids);

/* The sum of their highest resident sizes, in bytes. */
int64_t descendants_peak_memory(const GArray *ids);

/* The paths, as it sees them, of a process's program, its libraries and what it was told to interpret. */
GPtrArray *process_code(pid_t id);
