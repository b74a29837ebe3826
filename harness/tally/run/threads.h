/* The shared state of the schedule. Only the thread whose turn it is changes it. Times are nanoseconds since the run
 * began. */
#pragma once

#include "pub_tool_basics.h"

#define NEVER 0x7fffffffffffffffLL

enum { MAX_THREADS = 1 << 15, MAX_CORES = 64, MAX_TIMERS = 1 << 12 };

enum awaited { AWAITS_TURN, AWAITS_SIGNAL, AWAITS_FUTEX, AWAITS_CHILD, AWAITS_DESCRIPTOR, AWAITS_DISK };

struct futex_key {
    ULong object, offset;
};

/* How long the model machine would have taken to bring a thread to where it is; see schedule/elapsed.h. */
struct path {
    Long length;
    Long sleep, disk; /* parts of that; the rest is work */
};

struct thread {
    UInt gate;          /* a futex, at which it sleeps while the turn is another's */
    UInt task, process; /* places among the run's tasks; task is 0 in a free record */
    Long time, cpu_time;
    Long due; /* when it wants its next turn, if only to see whether it can go on */
    struct path path, waker_path;
    UInt waker;                  /* the task that set its due time, or 0 */
    UInt context, waker_context; /* of their latest system calls, in stacks/; 0 for a waker in another process */
    Bool awaits_lock;

    UInt tick_work;  /* what one tick of its latest stretch took */
    UInt contention; /* this and the next two: see schedule/contention.c */
    ULong look;
    Long next_look;

    enum awaited awaits;
    ULong channel; /* of AWAITS_DESCRIPTOR */
    Bool awaits_outside;
    Bool signalled; /* a signal may be pending for it */
    Bool alerted;   /* by a signal from outside the run; the one field that a thread sets out of turn */
    Bool spins, was_preempted;

    struct futex_key futex;
    UInt futex_bits; /* 0 unless it waits to be woken */
    ULong futex_ticket;
    Addr cleared_at_exit;
};

struct timer {
    UInt process; /* 0 in a free record */
    UChar kind;
    Bool counts_work; /* runs on the process's CPU time */
    Int id, clock, signal, thread, overruns;
    UWord value;
    Long expiry, interval;
    ULong ticks_when_set;
};

struct schedule {
    UInt holder; /* the thread whose turn it is */
    UInt thread_count, timer_count, core;
    Long core_times[MAX_CORES];
    struct path core_paths[MAX_CORES];
    struct path longest_ended;
    Long frontier; /* the latest time that a thread has reached */
    Long skipped;  /* while every thread waited */
    Long lock_time;
    ULong origin[4]; /* see schedule/elapsed.h */

    Bool undecided; /* the holder took over from a thread that left, and has to choose who runs */
    Bool rechecked; /* every thread has looked again since the last one ran */
    Bool deadlocked, first_process_ended;
    Bool lags;             /* the kernel holds data that it will deliver by the real clock */
    Bool has_fixed_port;   /* which a client outside the run could know */
    Int departing_process; /* real id */
    UInt departing_thread; /* a futex, which the kernel clears once the thread is gone */

    ULong turns, signals_sent, futex_tickets, shared_mappings;
    struct thread threads[MAX_THREADS];
    struct timer timers[MAX_TIMERS];
};
