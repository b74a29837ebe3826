/* Steadies the order in which threads run. Left alone, a thread that is woken takes over whenever the kernel happens
 * to preempt its waker. Here it stays in its futex call until no other thread is running. This is no guarantee:
 * timeouts, signals and input still let threads in at moments that the host decides. */
#pragma once

#include "harness/tally/run/call.h"

void threads_start(void);
UInt threads_count(void);

/* Some thread other than @thread is running, or would like to. */
Bool threads_are_busy_besides(ThreadId thread);

void threads_add(ThreadId creator);
void threads_remove(ThreadId thread);
void threads_reset_in_child(ThreadId survivor);

/* Turns @call into a wait for the thread's turn, after which it must be made again; or returns False. */
Bool threads_give_way(struct call *call);

/* Around each system call, once its rules have run. Leaving also applies when a signal interrupts it. */
void threads_enter_call(struct call *call);
void threads_leave_call(ThreadId thread);

/* The running thread may be spinning until a held one acts. */
void threads_release_one(void);
void threads_check_patience(void);
