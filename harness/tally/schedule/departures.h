/* The kernel ends a thread or a process some time after its last instruction. Until it has, no other may run: it could
 * see a pipe still open, or no SIGCHLD yet. */
#pragma once

#include "pub_tool_basics.h"

void departures_announce_thread(void);
void departures_announce_process(void);

/* Returns when what was announced has happened. */
void departures_await(void);

Bool departures_has_ended(Int real_id);
