#include "harness/tally/schedule/blocking.h"

#include "harness/tally/schedule/clock.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/schedule/signals.h"
#include "harness/tally/schedule/slices.h"
#include "harness/tally/schedule/timers.h"

Bool blocking_unmasks_signal(const struct call *call, const ULong *mask)
{
    return mask && signals_interruption(*mask | ~signals_blocked(call->thread)) != NOT_INTERRUPTED;
}

static Bool is_interrupted(struct call *call, const struct wait *wait)
{
    enum interruption interruption =
        signals_interruption(signals_blocked(call->thread) | (wait->mask ? *wait->mask : 0));
    if (interruption != NOT_INTERRUPTED) {
        slices_deliver_signals();
        if (interruption == RESTARTED && wait->restarts)
            call_repeat(call);
        return True;
    }
    if (!blocking_unmasks_signal(call, wait->mask))
        return False;
    call_repeat(call);
    return True;
}

Word blocking_wait(struct call *call, struct wait wait)
{
    for (ULong ticks_before = run->ticks;;) {
        timers_fire();
        Word result = wait.attempt ? wait.attempt(call) : NOT_YET;
        if (result != NOT_YET)
            return result;
        /* The clock can show a time that this thread has not reached, but never an earlier one. */
        if (wait.deadline <= clock_elapsed()) {
            clock_note_expiry(ticks_before);
            return wait.timed_out;
        }
        if (is_interrupted(call, &wait))
            return -EINTR;
        if (!queue_wait(wait.awaited, wait.channel, wait.outside, wait.deadline)) {
            call->abandoned = True;
            return -EINTR;
        }
    }
}

Long blocking_deadline(Addr address, Int clock)
{
    const struct timespec *time = program_memory(address, sizeof *time);
    if (!time)
        return address ? -EFAULT : NEVER;
    if (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= SECOND)
        return -EINVAL;
    Long nanoseconds = nanoseconds_from(time->tv_sec, time->tv_nsec);
    /* Runtimes write "for ever" as a very long time. */
    if (nanoseconds >= nanoseconds_from(NEVER, 0))
        return NEVER;
    return clock == DURATION ? clock_elapsed() + nanoseconds : VG_MAX(nanoseconds - clock_origin(clock), 0);
}

Long blocking_time_left(Long deadline)
{
    return VG_MAX(deadline - clock_elapsed(), 0);
}
