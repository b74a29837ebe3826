/* CPython reads the clock for a deadline whenever it takes a lock, and drops the reading if the wait has no timeout.
 * Such a read steers nothing, so clock.c does not report it. */
#pragma once

/* Call when CPython's code is met. */
void clock_expect_idle_reads(void);

/* Call at the entry of each wait without a timeout. */
void clock_excuse_read(void);
