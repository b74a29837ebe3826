#include "harness/tally/schedule/timers.h"

#include "harness/tally/run/identity.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/blocking.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/schedule/signals.h"

#include <asm/siginfo.h>
#include <asm/signal.h>
#include <linux/poll.h>

/* A timer descriptor is an event descriptor, which reads alike, and to which we add each expiry. */
enum timer_kind { INTERVAL_TIMER, POSIX_TIMER, DESCRIPTOR_TIMER };

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot stand in parentheses. */
#define timers_foreach(timer)                                                                                          \
    for (struct timer *timer = run->schedule.timers; timer < run->schedule.timers + run->schedule.timer_count;         \
         timer++)                                                                                                      \
        if (timer->process == self->process)
/* NOLINTEND(bugprone-macro-parentheses) */

static struct timer *find(enum timer_kind kind, Int id)
{
    timers_foreach (timer)
        if (timer->kind == kind && timer->id == id)
            return timer;
    return NULL;
}

static struct timer *add(struct timer timer)
{
    UInt place = 0;
    while (place < run->schedule.timer_count && run->schedule.timers[place].process)
        place++;
    if (place == MAX_TIMERS)
        seal_stop("more timers than tally can keep");
    run->schedule.timer_count = VG_MAX(run->schedule.timer_count, place + 1);
    timer.process = self->process;
    timer.counts_work = clock_counts_work(timer.clock);
    run->schedule.timers[place] = timer;
    return &run->schedule.timers[place];
}

static void find_next(void)
{
    process->next_timer = 0;
    timers_foreach (timer)
        if (timer->expiry && !timer->counts_work && (!process->next_timer || timer->expiry < process->next_timer))
            process->next_timer = timer->expiry;
}

void timers_start(void)
{
    timers_foreach (timer)
        if (timer->kind == POSIX_TIMER ||
            (timer->kind == DESCRIPTOR_TIMER && kernel(__NR_fcntl, timer->id, F_GETFD) < 0))
            timer->process = 0;
    find_next();
}

void timers_end_process(void)
{
    timers_foreach (timer)
        timer->process = 0;
}

void timers_forget(UInt first, UInt last)
{
    timers_foreach (timer)
        if (timer->kind == DESCRIPTOR_TIMER && first <= (UInt)timer->id && (UInt)timer->id <= last)
            timer->process = 0;
    find_next();
}

static void send_signal(struct timer *timer, ULong expiries)
{
    siginfo_t signal = {0};
    timer->overruns = VG_MIN(expiries - 1, 0x7fffffffU);
    signal.si_signo = timer->signal;
    signal.si_code = SI_TIMER;
    signal.si_tid = timer->id;
    signal.si_overrun = timer->overruns;
    signal.si_ptr = (void *)timer->value;
    Int thread = identity_to_real(timer->thread);
    signals_note_sent(timer->signal, thread ? identity_find(thread) : process);
    if (thread)
        kernel(__NR_rt_tgsigqueueinfo, process->real_id, thread, timer->signal, &signal);
    else
        kernel(__NR_rt_sigqueueinfo, process->real_id, timer->signal, &signal);
}

void timers_fire(void)
{
    timers_foreach (timer) {
        Long now = timer->counts_work ? process->cpu_time : self->time;
        if (!timer->expiry || timer->expiry > now)
            continue;
        ULong expiries = timer->interval ? 1 + (now - timer->expiry) / timer->interval : 1;
        timer->expiry = timer->interval ? timer->expiry + expiries * timer->interval : 0;
        clock_note_expiry(timer->ticks_when_set);
        timer->ticks_when_set = run->ticks;
        if (timer->kind == DESCRIPTOR_TIMER) {
            kernel(__NR_write, timer->id, &expiries, sizeof expiries);
            queue_wake_channel(ANY_CHANNEL);
        } else if (timer->signal) {
            send_signal(timer, expiries);
        }
        find_next();
    }
}

static Long now_for(const struct timer *timer)
{
    return timer->counts_work ? process->cpu_time : clock_elapsed();
}

/* What is left tells the time as well as a clock does. */
static Long time_left(const struct timer *timer)
{
    if (!timer->expiry)
        return 0;
    clock_read(UPTIME_CLOCKS, 1);
    return VG_MAX(timer->expiry - now_for(timer), 1000);
}

static void arm(struct timer *timer, Long value, Long interval, Bool is_absolute)
{
    Long origin = !is_absolute ? now_for(timer) : timer->counts_work ? 0 : -clock_origin(timer->clock);
    timer->expiry = value ? VG_MAX(origin + value, 1) : 0;
    timer->interval = interval;
    timer->ticks_when_set = run->ticks;
    find_next();
}

static struct timer *interval_timer(Int which)
{
    static const Int signals[] = {[ITIMER_REAL] = SIGALRM, [ITIMER_VIRTUAL] = SIGVTALRM, [ITIMER_PROF] = SIGPROF};
    struct timer *timer = find(INTERVAL_TIMER, which);
    if (timer || (UInt)which >= LENGTH(signals))
        return timer;
    return add((struct timer){.kind = INTERVAL_TIMER,
                              .id = which,
                              .signal = signals[which],
                              .clock = which == ITIMER_REAL ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID});
}

/* The rule's kind is the timer's. */
static struct timer *timer_of(const struct call *call)
{
    Int id = call->arguments[1];
    struct timer *timer = call->rule->kind == INTERVAL_TIMER ? interval_timer(id) : find(call->rule->kind, id);
    if (!timer && call->rule->kind == DESCRIPTOR_TIMER && kernel(__NR_fcntl, id, F_GETFD) >= 0)
        seal_stop("a timer through a copy of its descriptor");
    return timer;
}

/* A struct itimerval is laid out like a struct itimerspec. */
static Long fraction_unit(const struct timer *timer)
{
    return timer->kind == INTERVAL_TIMER ? 1000 : 1;
}

static Word write_setting(const struct timer *timer, Addr address)
{
    struct itimerspec *setting = program_writable(address, sizeof *setting);
    if (!setting)
        return -EFAULT;
    *setting = (struct itimerspec){timespec_from(timer->interval), timespec_from(time_left(timer))};
    setting->it_interval.tv_nsec /= fraction_unit(timer);
    setting->it_value.tv_nsec /= fraction_unit(timer);
    return 0;
}

/* Negative if it is not valid. */
static Long read_time(const struct timer *timer, struct timespec time)
{
    Bool is_valid = time.tv_sec >= 0 && time.tv_nsec >= 0 && time.tv_nsec < SECOND / fraction_unit(timer);
    return is_valid ? nanoseconds_from(time.tv_sec, time.tv_nsec * fraction_unit(timer)) : -1;
}

static Word get(struct call *call)
{
    const struct timer *timer = timer_of(call);
    return timer ? write_setting(timer, call->arguments[2]) : -EINVAL;
}

static void drain(Int fd)
{
    ULong expiries;
    if (kernel(__NR_ppoll, (&(struct pollfd){.fd = fd, .events = POLLIN}), 1, &(struct timespec){0}) > 0)
        kernel(__NR_read, fd, &expiries, sizeof expiries);
}

static Word set(struct call *call)
{
    struct timer *timer = timer_of(call);
    const struct itimerspec *setting = program_memory(ARGUMENT(call, data), sizeof *setting);
    Addr old = call->arguments[call->rule->data + 1];
    if (!timer || !setting)
        return timer ? -EFAULT : -EINVAL;
    Long value = read_time(timer, setting->it_value), interval = read_time(timer, setting->it_interval);
    if (value < 0 || interval < 0)
        return -EINVAL;
    Word result = old ? write_setting(timer, old) : 0;
    if (timer->kind == DESCRIPTOR_TIMER)
        drain(timer->id);
    arm(timer, value, interval, ARGUMENT(call, flags) & TIMER_ABSTIME);
    return result;
}

#ifdef __NR_alarm
static Word set_alarm(struct call *call)
{
    struct timer *timer = interval_timer(ITIMER_REAL);
    Long left = timer->expiry ? VG_MAX((timer->expiry - now_for(timer) + SECOND / 2) / SECOND, 1) : 0;
    arm(timer, (UInt)call->arguments[1] * SECOND, 0, False);
    return left;
}
#endif

static Word create(struct call *call)
{
    const sigevent_t *event = program_memory(call->arguments[2], sizeof *event);
    Int *id = program_writable(call->arguments[3], sizeof *id);
    struct timer timer = {.kind = POSIX_TIMER, .clock = call->arguments[1], .signal = SIGALRM};
    if (!id || (call->arguments[2] && !event))
        return -EFAULT;
    while (find(POSIX_TIMER, timer.id))
        timer.id++;
    timer.value = event ? (UWord)event->sigev_value.sival_ptr : (UWord)timer.id;
    if (event) {
        timer.signal = event->sigev_notify == SIGEV_NONE ? 0 : event->sigev_signo;
        timer.thread = event->sigev_notify == SIGEV_THREAD_ID ? event->sigev_notify_thread_id : 0;
    }
    if (timer.clock > CLOCK_TAI || (UInt)timer.signal > SIGNAL_COUNT)
        return -EINVAL;
    *id = add(timer)->id;
    return 0;
}

static Word destroy(struct call *call)
{
    struct timer *timer = timer_of(call);
    if (!timer)
        return -EINVAL;
    timer->process = 0;
    find_next();
    return 0;
}

static Word count_overruns(struct call *call)
{
    const struct timer *timer = timer_of(call);
    return timer ? timer->overruns : -EINVAL;
}

static Word create_descriptor(struct call *call)
{
    Int clock = call->arguments[1];
    if (clock_counts_work(clock) || clock > CLOCK_TAI || (call->arguments[2] & ~(O_CLOEXEC | O_NONBLOCK)))
        return -EINVAL;
    Word fd = kernel(__NR_eventfd2, 0, call->arguments[2]);
    if (fd >= 0)
        add((struct timer){.kind = DESCRIPTOR_TIMER, .id = fd, .clock = clock});
    return fd;
}

const struct rule timer_rules[] = {
    {__NR_getitimer, .instead = get, .kind = INTERVAL_TIMER},
    {__NR_setitimer, .instead = set, .data = 2, .kind = INTERVAL_TIMER},
    {__NR_timer_create, .instead = create},
    {__NR_timer_delete, .instead = destroy, .kind = POSIX_TIMER},
    {__NR_timer_getoverrun, .instead = count_overruns, .kind = POSIX_TIMER},
    {__NR_timer_gettime, .instead = get, .kind = POSIX_TIMER},
    {__NR_timer_settime, .instead = set, .flags = 2, .data = 3, .kind = POSIX_TIMER},
    {__NR_timerfd_create, .instead = create_descriptor},
    {__NR_timerfd_gettime, .instead = get, .kind = DESCRIPTOR_TIMER},
    {__NR_timerfd_settime, .instead = set, .flags = 2, .data = 3, .kind = DESCRIPTOR_TIMER},
#ifdef __NR_alarm
    {__NR_alarm, .instead = set_alarm},
#endif
    END_OF_RULES,
};
