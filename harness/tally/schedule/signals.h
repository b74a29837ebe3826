/* Signals wait in the kernel until their thread has the turn, so those that the run sends itself repeat. */
#pragma once

#include "harness/tally/run/run.h"

enum { SIGNAL_COUNT = 64 };

void signals_before_handler(ThreadId thread, Int signal);

/* Pins the siginfo_t of a handler that is about to start, which Valgrind has written by now. */
void signals_resume(void);

/* The run sends @signal to a thread or a process, or for NULL to several. */
void signals_note_sent(Int signal, const struct task *target);

/* Whether a signal is pending that the run did not bring on itself. Needs neither the turn nor the big lock. */
Bool signals_came_from_outside(void);

/* The program's mask. */
ULong signals_blocked(ThreadId thread);

/* What the pending signals that are not @blocked would do to a call that waits. */
enum interruption { NOT_INTERRUPTED, INTERRUPTED, RESTARTED };
enum interruption signals_interruption(ULong blocked);
