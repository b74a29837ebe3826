/* One queue for all threads of all processes of a run. One has the turn; the others sleep, without Valgrind's big lock
 * and with all signals blocked. The one that is furthest behind in simulated time goes next, on --cpus model cores. */
#pragma once

#include "harness/tally/run/run.h"

/* Without the pinned clock nothing false may be told, so threads then run as Valgrind runs them. */
static inline Bool queue_is_on(void)
{
    return pin_options.clock;
}

/* The thread of this process that has, or last had, the turn. */
extern struct thread *self;

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot stand in parentheses. */
#define queue_foreach(thread)                                                                                          \
    for (struct thread *thread = run->schedule.threads; thread < run->schedule.threads + run->schedule.thread_count;   \
         thread++)                                                                                                     \
        if (thread->task)
/* NOLINTEND(bugprone-macro-parentheses) */

/* @before_death is called in a process that the run has killed. */
void queue_start(void (*before_death)(void));

/* Adds the thread that @task is about to be. It may run from now on. */
struct thread *queue_add(const struct task *task, const struct task *owner);

/* For a new thread or process: returns when it has its first turn. */
void queue_enter(struct thread *thread);

/* Lets others run until this thread is the furthest behind again. Like queue_wait(), it returns False if the thread
 * was told to exit meanwhile, and must then leave everything as it is. */
Bool queue_switch(void);

/* Returns at @deadline, or once another thread has done something that could end the wait. */
Bool queue_wait(enum awaited awaited, ULong channel, Bool outside, Long deadline);

/* When the next other thread is due: any, or one that waits only for its turn. NEVER if none is. */
Long queue_next_due(void);
Long queue_next_runnable(void);

/* Whether another thread became due since the last call. */
Bool queue_has_news(void);

/* Has waiting threads look again, no earlier than now: one; those of a process, or of all for NULL, that may have a
 * signal; those that await a child; those that await a descriptor of @channel. */
enum { ANY_CHANNEL };
void queue_wake(struct thread *thread);
void queue_wake_for_signal(const struct task *task);
void queue_wake_parents(void);
void queue_wake_channel(ULong channel);

Bool queue_is_last_of_process(void);

/* These pass the turn on for good. The next thread waits until the kernel has done its part. */
void queue_leave_as_thread(void);
void queue_leave_as_process(void);
