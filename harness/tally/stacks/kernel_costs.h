/* System calls and waits, which appear as callees of the instruction that made the call. */
#pragma once

#include "harness/tally/count/estimate.h"

/* Each is about the thread whose chain is current. */

struct spot {
    UInt context, position;
};

/* The instruction that @thread has just run. */
struct spot kernel_costs_caller(ThreadId thread);

/* Where @thread will go on. */
struct spot kernel_costs_next(ThreadId thread);

/* The position @label, as if @caller had called it. */
struct spot kernel_costs_under(struct spot caller, UInt label);

UInt kernel_costs_label(UWord number);

/* @waker is the context in which another thread of the process ended the wait, or 0. */
void kernel_costs_wait(ThreadId thread, enum wait_kind kind, Long nanoseconds, UInt waker);
