/* The pinned clock. Each thread has its own time, which follows the cost of its work without stalls, and the clock
 * shows the latest that any has seen. Work is also measured in ticks of the counter that Valgrind's generated code
 * decrements at each backward or indirect jump, since only that counter can stop a thread. */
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
    ULong timed; /* the whole run's, while a timer of this image ran that then expired */
};

void clock_resume(ThreadId thread);
void clock_pause(void);
void clock_reset_in_child(void);
void clock_begin_call(UWord number);

/* Adds the work done so far to the running thread's time. */
void clock_catch_up(void);

/* About how many ticks the running thread needs for @time. */
Long clock_ticks_for(Long time);

/* Nanoseconds since the run began. */
Long clock_elapsed(void);

/* The running thread spends @time without work that is counted. */
void clock_spend(Long time);

/* A timer or a timeout that was set when the run had done @ticks has expired, and may end the work done since. */
void clock_note_expiry(ULong ticks);

/* Whether @clock measures CPU time. */
Bool clock_counts_work(Int clock);

/* What @clock read when the run began. */
Long clock_origin(Int clock);

/* Tells the program the time on a clock of @family, rounded down to @resolution. */
Long clock_read(enum clock_family family, Long resolution);

/* Lets the time of one RDTSC pass, and returns the uptime without noting a read. */
ULong clock_count_cycles(void);

struct clock_use clock_use(void);

/* Pins the struct rusage at @usage, unless that is 0. */
void clock_fill_usage(Addr usage, Long cpu_time);
