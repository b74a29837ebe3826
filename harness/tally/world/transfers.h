/* Calls on pipes, sockets and event descriptors, under the schedule. */
#pragma once

#include "harness/tally/run/call.h"

/* Takes over a call that may block until its rule's descriptor is ready for @events. Once for each descriptor. */
void transfers_begin(struct call *call, Short events, ULong channel, Bool outside);

/* The same for a call that opens a named pipe, and one that takes a lock. */
void transfers_open_pipe(struct call *call);
void transfers_lock(struct call *call, Bool outside);
