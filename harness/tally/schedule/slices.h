/* Ends a thread's turn after a fixed amount of work, or sooner if it spins. Valgrind's generated code already counts
 * down to the end of its own slice, so ours costs nothing: we only lower that counter. */
#pragma once

#include "pub_tool_basics.h"

/* At the core's start_client_code and stop_client_code events. */
void slices_resume(ThreadId thread);
void slices_pause(ThreadId thread);

/* The thread takes its pending signals before its next instruction. */
void slices_deliver_signals(void);

/* The thread says that it spins: by PAUSE, or by sched_yield. */
void slices_note_pause(void);
void slices_yield(void);

/* The thread made a system call that may be progress, whatever its registers show. */
void slices_note_call(void);
