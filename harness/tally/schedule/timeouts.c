/* Sleeps, timeouts and timers: the program states them on the pinned clock, and the kernel waits on the real one. */
#include "harness/tally/run/call.h"
#include "harness/tally/run/causes.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/schedule/threads.h"

#include <linux/futex.h>

enum timeout_kind {
    SLEEP,       /* a timespec; 0 when it has passed */
    CLOCK_SLEEP, /* the same, or a time on the clock in argument 1 */
    POLL_MILLIS, /* milliseconds; 0 when they have passed */
    POLL_TIMESPEC,
    POLL_TIMEVAL, /* for these two, the kernel writes back what is left */
    SLEEP_UNTIL_EVENT,
    FUTEX,
    FAILS_WITH_EAGAIN,
    DATE, /* a timespec since 1970 */
};

/* Less progress than this during a wait is only other waiters looking at their watches. */
#define IDLE_PROGRESS (MILLISECOND / 20)

static Int futex_operation(const struct call *call)
{
    return call->original[2] & FUTEX_CMD_MASK;
}

/* The clock on which the timeout is a point in time, or -1 if it is a duration. */
static Int deadline_clock(const struct call *call)
{
    if (call->rule->kind == CLOCK_SLEEP && (call->arguments[2] & TIMER_ABSTIME))
        return call->arguments[1];
    if (call->rule->kind == FUTEX && futex_operation(call) == FUTEX_WAIT_BITSET)
        return call->original[2] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    return call->rule->kind == DATE ? CLOCK_REALTIME : -1;
}

/* Negative if there is none, or one that the kernel will refuse. */
static Long read_timeout(const struct call *call)
{
    if (call->rule->kind == POLL_MILLIS)
        return (Int)ARGUMENT(call, data) * MILLISECOND;
    if (call->rule->kind == FUTEX && futex_operation(call) != FUTEX_WAIT && futex_operation(call) != FUTEX_WAIT_BITSET)
        return -1;
    const struct timespec *time = program_memory(ARGUMENT(call, data), sizeof *time);
    if (!time || time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= SECOND)
        return -1;
    return nanoseconds_from(time->tv_sec, time->tv_nsec * (call->rule->kind == POLL_TIMEVAL ? 1000 : 1));
}

static void write_timeout(const struct call *call, void *destination, Long time)
{
    if (call->rule->kind == POLL_TIMEVAL)
        *(struct timeval *)destination = timeval_from(time);
    else
        *(struct timespec *)destination = timespec_from(time);
}

static Long time_left(const struct call *call)
{
    Long left = call->deadline - clock_elapsed();
    return left > 0 ? left : 0;
}

static void note_beginning(struct call *call)
{
    call->began = clock_elapsed();
    call->real_began = kernel_clock(CLOCK_MONOTONIC);
}

static void begin_wait(struct call *call)
{
    Long timeout = read_timeout(call);
    Int clock = deadline_clock(call);
    if (!pin_options.clock || timeout < 0)
        return;
    call->timed = True;
    note_beginning(call);
    if (!call->repeating)
        call->deadline = clock < 0 ? call->began + timeout : timeout - clock_origin(clock);

    Long left = time_left(call);
    if (call->repeating && left < MILLISECOND)
        left = MILLISECOND;
    if (call->rule->kind == POLL_MILLIS) {
        ARGUMENT(call, data) = (left + MILLISECOND - 1) / MILLISECOND;
    } else {
        Bool made_relative = call->rule->kind == FUTEX && call->arguments[2] == FUTEX_WAIT_PRIVATE;
        write_timeout(call, &call->time, clock < 0 || made_relative ? left : kernel_clock(clock) + left);
        ARGUMENT(call, data) = (UWord)&call->time;
    }
}

static Bool timed_out(const struct call *call)
{
    if (call->rule->kind == FUTEX || call->rule->kind == DATE)
        return call->result == -ETIMEDOUT;
    return call->result == (call->rule->kind == FAILS_WITH_EAGAIN ? -EAGAIN : 0);
}

static void write_time_left(struct call *call)
{
    enum timeout_kind kind = call->rule->kind;
    Bool was_cut_short = (kind == SLEEP || kind == CLOCK_SLEEP) && call->result == -EINTR && deadline_clock(call) < 0;
    if (!was_cut_short && kind != POLL_TIMESPEC && kind != POLL_TIMEVAL)
        return;
    void *remainder = program_writable(call->original[call->rule->data + was_cut_short], sizeof(struct timespec));
    if (remainder)
        write_timeout(call, remainder, time_left(call));
}

/* For a wait that something outside the run has ended, while nothing in the run went on. */
static void count_real_wait(const struct call *call, Long most)
{
    Long waited = kernel_clock(CLOCK_MONOTONIC) - call->real_began;
    if (run->varies && run->elapsed == call->began && waited > MILLISECOND)
        clock_advance_to(call->began + (waited < most ? waited : most));
}

/* A socket's timeout is a setting, not an argument. */
static void end_socket_wait(struct call *call)
{
    if (call->result == -EAGAIN)
        count_real_wait(call, CLOCK_UPTIME);
}

static void end_wait(struct call *call)
{
    if (!call->timed)
        return;
    Long progress = clock_elapsed() - call->began;
    if (timed_out(call)) {
        /* While other threads work, their work passes the time: a background thread then wakes as often on a
         * loaded machine as on an idle one. */
        if (time_left(call) > 0 && threads_count() > 1 &&
            (progress > IDLE_PROGRESS || threads_are_busy_besides(call->thread))) {
            call_repeat(call);
            return;
        }
        clock_advance_to(call->deadline);
    } else {
        /* Steady events must not put a deadline off for ever. */
        count_real_wait(call, time_left(call));
    }
    write_time_left(call);
}

static void note_timer(void)
{
    causes_add("timers");
    clock_keep_up_with_real_time();
}

#ifdef __NR_alarm
static void set_alarm(struct call *call)
{
    if ((UInt)call->arguments[1])
        note_timer();
}
#endif

/* A struct itimerval has the same layout. */
static void set_timer(struct call *call)
{
    const struct itimerspec *setting = program_memory(ARGUMENT(call, data), sizeof *setting);
    Long expiry = setting ? nanoseconds_from(setting->it_value.tv_sec, setting->it_value.tv_nsec) : 0;
    if (expiry <= 0)
        return;
    note_timer();
    if (!pin_options.clock || !(ARGUMENT(call, flags) & TIMER_ABSTIME))
        return;
    /* The call does not name the timer's clock, but dates and uptimes lie decades apart. */
    Long left = expiry - (expiry > CLOCK_EPOCH / 4 ? CLOCK_EPOCH : CLOCK_UPTIME) - clock_elapsed();
    call->time = (struct itimerspec){setting->it_interval, timespec_from(left > 0 ? left : 1)};
    ARGUMENT(call, data) = (UWord)&call->time;
    ARGUMENT(call, flags) = 0;
}

#define WAIT(name, position, timeout_kind)                                                                             \
    {                                                                                                                  \
        __NR_##name, begin_wait, end_wait, .data = (position), .kind = (timeout_kind)                                  \
    }

const struct rule timeout_rules[] = {
    WAIT(nanosleep, 1, SLEEP),
    WAIT(clock_nanosleep, 3, CLOCK_SLEEP),
    WAIT(ppoll, 3, POLL_TIMESPEC),
    WAIT(pselect6, 5, POLL_TIMESPEC),
    WAIT(epoll_pwait, 4, POLL_MILLIS),
    WAIT(epoll_pwait2, 4, SLEEP_UNTIL_EVENT),
    WAIT(semtimedop, 4, FAILS_WITH_EAGAIN),
    WAIT(futex, 4, FUTEX),
    WAIT(rt_sigtimedwait, 3, FAILS_WITH_EAGAIN),
    WAIT(mq_timedsend, 5, DATE),
    WAIT(mq_timedreceive, 5, DATE),
    {__NR_recvfrom, .before = note_beginning, .after = end_socket_wait},
    {__NR_recvmsg, .before = note_beginning, .after = end_socket_wait},
    {__NR_accept, .before = note_beginning, .after = end_socket_wait},
    {__NR_accept4, .before = note_beginning, .after = end_socket_wait},
    {__NR_setitimer, .before = set_timer, .data = 2},
    {__NR_timer_settime, .before = set_timer, .flags = 2, .data = 3},
    {__NR_timerfd_settime, .before = set_timer, .flags = 2, .data = 3},
#ifdef VGA_amd64
    WAIT(poll, 3, POLL_MILLIS),
    WAIT(select, 5, POLL_TIMEVAL),
    WAIT(epoll_wait, 4, POLL_MILLIS),
    {__NR_alarm, .before = set_alarm},
#endif
    END_OF_RULES,
};
