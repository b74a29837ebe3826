/* With --server, the first child of the run's first process is a server, and all else is its client. Only the server
 * and its descendants are counted, from when it is ready until the first process ends. */
#pragma once

#include "harness/tally/run/run.h"

/* Whether the run has a server, and this process is no part of it. */
Bool server_is_outsider(void);

/* Before a process forks. */
void server_adopt(struct task *child);

/* After it has: if @child is the server, returns once that listens and has nothing more to do. */
void server_await(const struct task *child);

void server_note_listening(void);

/* Whether what this process has counted so far is to be dropped. Ask before it runs on, and before it reports. */
Bool server_drops_counts(Bool reports);

/* When a process ends. */
void server_end_process(void);
