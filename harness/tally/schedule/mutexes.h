/* Priority-inheritance and robust futexes hold their owner's id. The kernel does not know ours, so we do its part. */
#pragma once

#include "harness/tally/run/call.h"

/* FUTEX_LOCK_PI2 is missing from headers before Linux 5.14. */
enum { LOCK_PI_ON_ANY_CLOCK = 13 };

/* Under the schedule: takes the futex at @address, by the call's deadline on @clock. */
Word mutexes_lock(struct call *call, Addr address, Int clock);

/* Marks the robust mutexes that the exiting thread still holds, and wakes their waiters. */
void mutexes_end_thread(void);
