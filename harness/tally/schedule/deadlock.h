/* The report of a run in which every thread waits, and none has a deadline. */
#pragma once

#include "harness/tally/run/run.h"

void deadlock_announce(void);

/* Prints the stack of the running thread. */
void deadlock_show_thread(Int id, enum awaited awaited);
