/* Calls that wait for a time, a signal or a child. */
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/blocking.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/schedule/slices.h"

#include <asm/siginfo.h>
#include <linux/wait.h>

/* The rule's data is the time, and what is left of it goes to the next argument. */
static Word sleep(struct call *call, Int clock)
{
    Long deadline = ARGUMENT(call, data) ? blocking_deadline(ARGUMENT(call, data), clock) : -EFAULT;
    if (deadline < 0)
        return deadline;
    struct timespec *left = program_writable(call->arguments[call->rule->data + 1], sizeof *left);
    /* A sleep of no time is a way to yield. */
    if (deadline <= clock_elapsed())
        slices_yield();
    Word result = blocking_wait(call, (struct wait){.awaited = AWAITS_SIGNAL, .deadline = deadline});
    if (result == -EINTR && left && clock == DURATION && !call->abandoned)
        *left = timespec_from(blocking_time_left(deadline));
    return result;
}

static Word sleep_for(struct call *call)
{
    return sleep(call, DURATION);
}

static Word sleep_on_clock(struct call *call)
{
    Int clock = call->arguments[1];
    if (clock == CLOCK_THREAD_CPUTIME_ID || clock > CLOCK_TAI)
        return -EINVAL;
    if (clock_counts_work(clock))
        seal_stop("a sleep on a clock of CPU time");
    return sleep(call, call->arguments[2] & TIMER_ABSTIME ? clock : DURATION);
}

static const ULong *mask_of(const struct call *call)
{
    return program_memory(ARGUMENT(call, data), sizeof(ULong));
}

static Word suspend(struct call *call)
{
    return blocking_wait(call, (struct wait){.awaited = AWAITS_SIGNAL, .deadline = NEVER, .mask = mask_of(call)});
}

static void begin_suspend(struct call *call)
{
    if (mask_of(call) && !blocking_unmasks_signal(call, mask_of(call)))
        call_defer(call, suspend);
}

static Word try_signal(struct call *call)
{
    const UWord *argument = call->arguments;
    Word result = kernel(__NR_rt_sigtimedwait, argument[1], argument[2], &(struct timespec){0}, argument[4]);
    return result == -EAGAIN ? NOT_YET : result;
}

static Word await_signal(struct call *call)
{
    Long deadline = blocking_deadline(call->arguments[3], DURATION);
    if (deadline < 0)
        return deadline;
    return blocking_wait(call, (struct wait){try_signal, AWAITS_SIGNAL, .deadline = deadline, .timed_out = -EAGAIN});
}

static Word try_child(struct call *call)
{
    const UWord *argument = call->arguments;
    Bool only_looks = (ARGUMENT(call, flags) & WNOHANG) != 0;
    if (call->number == __NR_wait4) {
        Word result = kernel(__NR_wait4, argument[1], argument[2], argument[3] | WNOHANG, argument[4]);
        return result || only_looks ? result : NOT_YET;
    }
    siginfo_t unwanted, *found = argument[3] ? (siginfo_t *)argument[3] : &unwanted;
    Word result = kernel(__NR_waitid, argument[1], argument[2], found, argument[4] | WNOHANG, argument[5]);
    return result || only_looks || found->si_pid ? result : NOT_YET;
}

static Word await_child(struct call *call)
{
    return blocking_wait(call, (struct wait){try_child, AWAITS_CHILD, .deadline = NEVER, .restarts = True});
}

static Word yield(struct call *call)
{
    (void)call;
    slices_yield();
    return 0;
}

const struct rule sleep_rules[] = {
    {__NR_nanosleep, .instead = sleep_for, .data = 1},
    {__NR_clock_nanosleep, .instead = sleep_on_clock, .data = 3},
    {__NR_rt_sigsuspend, begin_suspend, .data = 1},
    {__NR_rt_sigtimedwait, .instead = await_signal},
    {__NR_wait4, .instead = await_child, .flags = 3},
    {__NR_waitid, .instead = await_child, .flags = 4},
    {__NR_sched_yield, .instead = yield},
#ifdef VGA_amd64
    {__NR_pause, .instead = suspend},
#endif
    END_OF_RULES,
};
