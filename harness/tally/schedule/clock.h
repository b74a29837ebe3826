/* The pinned clock. It ticks on the counter that Valgrind's generated code already decrements at each backward or
 * indirect jump, so it costs nothing. All processes of a run share it. */
#pragma once

#include "harness/tally/run/run.h"

/* Runs begin on 2037-01-01: later than any real file, so that make sees no clock skew, and within 31 bits. */
#define CLOCK_EPOCH (2114380800LL * SECOND)
#define CLOCK_UPTIME (100000LL * SECOND)
#define USER_TICK (10 * MILLISECOND)

/* In ticks: how much this image ran in all, from its first clock read to its last, and while it could be acting on
 * a measured duration. */
struct clock_use {
    ULong ticks, span, steered, reads;
};

void clock_start(void);
void clock_resume(ThreadId thread);
void clock_pause(void);
void clock_reset_in_child(void);
void clock_charge_call(void);

/* Nanoseconds since the run began. */
Long clock_elapsed(void);
void clock_advance_to(Long elapsed);

/* What @clock read when the run began. */
Long clock_origin(Int clock);

/* From now on the clock never falls behind real time, or the program would see its timers fire early. */
void clock_keep_up_with_real_time(void);

/* Tells the program the time on a clock of @family, rounded down to @resolution. */
Long clock_read(enum clock_family family, Long resolution);

/* Lets the time of one RDTSC pass, and returns the uptime without noting a read. */
ULong clock_count_cycles(void);

struct clock_use clock_use(void);

/* Pins the struct rusage at @usage, unless that is 0. */
void clock_fill_usage(Addr usage, Long cpu_time);
