/* System calls that could block. They are tried without blocking, and again when the answer could have changed. */
#pragma once

#include "harness/tally/run/call.h"

/* What an attempt returns if the call would block. No errno is as large. */
enum { NOT_YET = -4096 };

struct wait {
    Word (*attempt)(struct call *call); /* NULL if only a signal or the deadline ends the wait */
    enum awaited awaited;
    ULong channel;
    Bool outside;      /* something outside the run may end it */
    Long deadline;     /* or NEVER */
    Word timed_out;    /* the result then */
    Bool restarts;     /* after a handler with SA_RESTART */
    const ULong *mask; /* the signals that are blocked meanwhile, if not the usual ones */
};

/* For a function given to call_defer(): returns the result of the call. */
Word blocking_wait(struct call *call, struct wait wait);

/* Whether @mask lets in a pending signal that is blocked now. Only Valgrind can deliver that, so the call must then
 * not be deferred. It will not block. */
Bool blocking_unmasks_signal(const struct call *call, const ULong *mask);

/* The deadline for the timespec at @address: a duration, or a time on @clock. NEVER for 0; minus errno if it is bad. */
enum { DURATION = -1 };
Long blocking_deadline(Addr address, Int clock);

Long blocking_time_left(Long deadline);
