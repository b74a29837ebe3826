#include "harness/tally/schedule/queue.h"

#include "harness/tally/run/causes.h"
#include "harness/tally/run/core.h"
#include "harness/tally/run/identity.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/deadlock.h"
#include "harness/tally/schedule/departures.h"
#include "harness/tally/schedule/elapsed.h"
#include "harness/tally/schedule/signals.h"

#include "pub_tool_threadstate.h"

#include <asm/signal.h>
#include <linux/futex.h>

enum gate { CLOSED, OPEN, DISMISSED };

/* How often the world outside the run is looked at, while a thread waits for it. */
#define OUTSIDE_INTERVAL (5 * MILLISECOND)

/* Real time, for each 16 threads: how often a sleeping thread checks that the holder of the turn is alive. */
#define WATCH_INTERVAL (200 * MILLISECOND)

struct thread *self;
static struct schedule *schedule;
static void (*write_counts)(void);
static Bool has_news;

static UInt place_of(const struct task *task)
{
    return task - run->tasks;
}

void queue_start(void (*before_death)(void))
{
    schedule = &run->schedule;
    write_counts = before_death;
    if (run_is_new())
        queue_add(process, process);
    /* The turn is kept across exec, which closed descriptors and may have been called by any thread. */
    self = &schedule->threads[schedule->holder];
    schedule->turns++;
    self->task = self->process;
    self->cleared_at_exit = 0;
    process->holds_parent = False;
    queue_wake_parents();
    queue_wake_channel(ANY_CHANNEL);
}

struct thread *queue_add(const struct task *task, const struct task *owner)
{
    UInt place = 0;
    while (place < schedule->thread_count && schedule->threads[place].task)
        place++;
    run_require(place < MAX_THREADS ? 0 : -EAGAIN, "have so many threads at once");
    schedule->thread_count = VG_MAX(schedule->thread_count, place + 1);
    Long now = self ? self->time : 0;
    schedule->threads[place] =
        (struct thread){.task = place_of(task), .process = place_of(owner), .time = now, .due = now};
    if (self)
        schedule->threads[place].path = self->path;
    has_news = True;
    return &schedule->threads[place];
}

static Long due_time(const struct thread *thread)
{
    if (thread->awaits == AWAITS_TURN)
        return thread->due;
    Long timer = run->tasks[thread->process].next_timer;
    return thread->alerted ? thread->time : timer ? VG_MIN(thread->due, timer) : thread->due;
}

/* Of equals, the first. NULL if there is no thread but @except. */
static struct thread *earliest(const struct thread *except)
{
    struct thread *best = NULL;
    Long best_time = NEVER;
    queue_foreach (thread) {
        if (thread != except && (!best || due_time(thread) < best_time)) {
            best = thread;
            best_time = due_time(thread);
        }
    }
    return best;
}

Long queue_next_due(void)
{
    const struct thread *next = earliest(self);
    return next ? due_time(next) : NEVER;
}

Long queue_next_runnable(void)
{
    Long next = NEVER;
    queue_foreach (thread)
        if (thread != self && (thread->awaits == AWAITS_TURN || thread->due <= self->time))
            next = VG_MIN(next, thread->due);
    return next;
}

Bool queue_has_news(void)
{
    Bool had_news = has_news;
    has_news = False;
    return had_news;
}

static void wake_at(struct thread *thread, Long time, const struct thread *waker)
{
    if (thread->awaits == AWAITS_TURN)
        return;
    has_news = True;
    /* Once it runs it will see all that has happened, whichever of these woke it. */
    Bool is_later_news = waker && thread->waker && waker->path.length > thread->waker_path.length;
    if (VG_MAX(thread->time, time) >= thread->due && !is_later_news)
        return;
    thread->due = VG_MIN(thread->due, VG_MAX(thread->time, time));
    /* A process that ends has left the queue by now. */
    thread->waker = !waker ? 0 : waker->task ? waker->task : waker->process;
    if (!waker)
        return;
    thread->waker_path = waker->path;
    thread->waker_context = waker->process == thread->process ? waker->context : 0;
    thread->awaits_lock = thread->awaits == AWAITS_FUTEX && thread->futex.offset != waker->cleared_at_exit;
}

void queue_wake(struct thread *thread)
{
    wake_at(thread, self->time, self);
}

void queue_wake_for_signal(const struct task *task)
{
    queue_foreach (thread) {
        if (!task || thread->process == place_of(task) || thread->task == place_of(task)) {
            thread->signalled = True;
            queue_wake(thread);
        }
    }
}

void queue_wake_parents(void)
{
    queue_foreach (thread)
        if (thread->awaits == AWAITS_CHILD)
            queue_wake(thread);
}

void queue_wake_channel(ULong channel)
{
    queue_foreach (thread)
        if (thread->awaits == AWAITS_DESCRIPTOR && (!channel || !thread->channel || channel == thread->channel))
            queue_wake(thread);
}

static void wake_all(void)
{
    queue_foreach (thread)
        wake_at(thread, schedule->frontier, NULL);
}

/* What the first process leaves behind is watched by our caller, on the real clock. */
static Bool must_wait_really(void)
{
    queue_foreach (thread)
        if (thread->awaits_outside)
            return True;
    return schedule->first_process_ended || schedule->lags;
}

static void wait_really(Long until)
{
    Long step = VG_MIN(until - schedule->frontier, OUTSIDE_INTERVAL);
    struct timespec time = timespec_from(step);
    kernel(__NR_nanosleep, &time, NULL);
    seal_follow_stop();
    schedule->frontier += step;
    wake_all();
}

static void skip_to(Long time)
{
    schedule->skipped += time - schedule->frontier;
    schedule->frontier = time;
    if (pin_options.sleep_limit && schedule->skipped > pin_options.sleep_limit * MILLISECOND) {
        VG_(fmsg)("tally ended a run that slept for longer than --sleep-limit\n");
        seal_end_run();
    }
}

static struct thread *choose(void)
{
    for (;;) {
        struct thread *next = earliest(NULL);
        Long due = due_time(next);
        if (due <= schedule->frontier)
            return next;
        if (must_wait_really() || (due == NEVER && schedule->has_fixed_port)) {
            wait_really(due);
        } else if (due != NEVER) {
            skip_to(due);
        } else if (!schedule->rechecked) {
            /* The kernel sends a few signals that no rule foresees. */
            schedule->rechecked = True;
            wake_all();
        } else {
            schedule->deadlocked = True;
            deadlock_announce();
            return self;
        }
    }
}

static void open_gate(struct thread *thread, enum gate gate)
{
    __atomic_store_n(&thread->gate, gate, __ATOMIC_SEQ_CST);
    kernel(__NR_futex, &thread->gate, FUTEX_WAKE, 1);
}

static void hand_over(struct thread *next)
{
    __atomic_store_n(&schedule->holder, next - schedule->threads, __ATOMIC_SEQ_CST);
    open_gate(next, OPEN);
}

static void remove_process(UInt place)
{
    queue_foreach (thread)
        if (thread->process == place)
            thread->task = 0;
    run->tasks[place].holds_parent = False;
    schedule->first_process_ended |= place == FIRST_TASK;
}

/* Takes the turn from a process that died with it, as of SIGKILL from outside. */
static Bool take_over(struct thread *thread)
{
    UInt holder = __atomic_load_n(&schedule->holder, __ATOMIC_SEQ_CST), owner = schedule->threads[holder].process;
    if (!departures_has_ended(run->tasks[owner].real_id) ||
        !__atomic_compare_exchange_n(&schedule->holder, &holder, thread - schedule->threads, False, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST))
        return False;
    remove_process(owner);
    wake_all();
    schedule->undecided = thread->alerted = True;
    return True;
}

static Bool sleep_at_gate(struct thread *thread)
{
    struct timespec interval = timespec_from(WATCH_INTERVAL * (1 + schedule->thread_count / 16));
    enum gate gate;
    while ((gate = __atomic_exchange_n(&thread->gate, CLOSED, __ATOMIC_SEQ_CST)) == CLOSED) {
        if (kernel(__NR_futex, &thread->gate, FUTEX_WAIT, CLOSED, &interval) != -ETIMEDOUT)
            continue;
        seal_follow_stop();
        if (signals_came_from_outside())
            thread->alerted = True;
        if (take_over(thread))
            return True;
    }
    return gate == OPEN;
}

/* Gives the turn to @next, unless that is NULL, and returns when @thread has it. */
static Bool park(struct thread *thread, struct thread *next)
{
    ThreadId id = VG_(get_running_tid)();
    VG_(release_BigLock)(id, CORE_YIELDING, "tally");
    if (next)
        hand_over(next);
    Bool has_turn = sleep_at_gate(thread);
    if (has_turn)
        departures_await();
    VG_(acquire_BigLock)(id, "tally");
    if (has_turn)
        self = thread;
    return has_turn;
}

static void end_wait(void)
{
    Long due = due_time(self), length = VG_MAX(due - self->time, 0);
    if (due != self->due || self->awaits == AWAITS_DISK)
        self->waker = 0;
    self->time += length;
    if (self->waker)
        elapsed_note_wait(self->awaits_lock ? WAIT_LOCK : WAIT_THREAD, length, &self->waker_path);
    else if (length)
        elapsed_note_wait(self->awaits == AWAITS_DISK ? WAIT_DISK : WAIT_SLEEP, length, NULL);
    self->waker = 0;
}

/* The core that has been free for the shortest time, or else the one that will be free first. */
static void take_core(void)
{
    const Long *times = schedule->core_times;
    UInt best = 0;
    for (UInt core = 1; core < pin_options.cpus; core++)
        if (times[best] > self->time ? times[core] < times[best]
                                     : times[core] <= self->time && times[core] > times[best])
            best = core;
    schedule->core = best;
    if (times[best] <= self->time)
        return;
    elapsed_note_wait(WAIT_CORE, times[best] - self->time, &schedule->core_paths[best]);
    self->time = times[best];
}

static void leave_core(void)
{
    schedule->core_times[schedule->core] = self->time;
    schedule->core_paths[schedule->core] = self->path;
    schedule->frontier = VG_MAX(schedule->frontier, self->time);
}

/* Each thread has to show its own stack, in its own process. */
static void report_deadlock(void)
{
    deadlock_show_thread(identity_of(&run->tasks[self->task]), self->awaits);
    self->task = 0;
    struct thread *next = earliest(NULL);
    if (next)
        park(self, next);
    seal_end_run();
}

static Bool await_turn(struct thread *thread, struct thread *next)
{
    while (next != thread) {
        if (!park(thread, next))
            return False;
        next = schedule->undecided ? choose() : thread;
        schedule->undecided = False;
    }
    if (schedule->deadlocked)
        report_deadlock();
    end_wait();
    take_core();
    schedule->turns++;
    if (self->alerted)
        causes_add("signals");
    self->signalled |= self->alerted;
    self->awaits = AWAITS_TURN;
    self->awaits_outside = self->alerted = False;
    has_news = True;
    if (process->killed) {
        write_counts();
        kernel(__NR_kill, process->real_id, SIGKILL);
    }
    return True;
}

static struct thread *choose_first(void)
{
    leave_core();
    return choose();
}

void queue_enter(struct thread *thread)
{
    await_turn(thread, NULL);
}

Bool queue_switch(void)
{
    self->due = self->time;
    return await_turn(self, choose_first());
}

Bool queue_wait(enum awaited awaited, ULong channel, Bool outside, Long deadline)
{
    self->awaits = awaited;
    self->channel = channel;
    self->awaits_outside = outside;
    self->due = outside ? VG_MIN(deadline, self->time + OUTSIDE_INTERVAL) : deadline;
    return await_turn(self, choose_first());
}

Bool queue_is_last_of_process(void)
{
    queue_foreach (thread)
        if (thread != self && thread->process == self->process)
            return False;
    return True;
}

static void leave(void)
{
    leave_core();
    elapsed_note_end();
    self->task = 0;
    while (schedule->thread_count && !schedule->threads[schedule->thread_count - 1].task)
        schedule->thread_count--;
    schedule->undecided = True;
    struct thread *next = earliest(NULL);
    if (next)
        hand_over(next);
}

void queue_leave_as_thread(void)
{
    departures_announce_thread();
    leave();
}

void queue_leave_as_process(void)
{
    const struct task *parent = identity_find(kernel(__NR_getppid));
    remove_process(self->process);
    if (parent)
        queue_wake_for_signal(parent);
    queue_wake_parents();
    queue_wake_channel(ANY_CHANNEL);
    departures_announce_process();
    leave();
}

void __real_vgPlain_nuke_all_threads_except(ThreadId survivor, UInt reason);

/* At exit_group, exec or a fatal signal, Valgrind marks the other threads and waits for them to leave. */
void __wrap_vgPlain_nuke_all_threads_except(ThreadId survivor, UInt reason)
{
    __real_vgPlain_nuke_all_threads_except(survivor, reason);
    if (!self)
        return;
    queue_foreach (thread) {
        if (thread != self && thread->process == self->process) {
            thread->task = 0;
            open_gate(thread, DISMISSED);
        }
    }
}
