/* Lines of memory that threads fight over. Turns are far too long to show that, so now and then a few hundred accesses
 * of a thread are looked at. A line among them has to travel if a thread that runs beside it had it in its own last
 * look, and one of the two writes it. The share of time lost so holds until the next look. */
#pragma once

#include "pub_tool_basics.h"

/* The running thread goes on after Valgrind stopped it. Only if it was @preempted is it at a typical point. */
void contention_resume(Bool preempted);

/* What the running thread loses while it does @work. */
ULong contention_loss(ULong work);
