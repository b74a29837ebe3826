/* A signal repeats if the process brought it on itself, or if it tells of a child that took its turn. */
#pragma once

#include "pub_tool_basics.h"

void signals_before_handler(ThreadId thread, Int signal, Bool on_alternate_stack);

/* Pins the siginfo_t of a handler that is about to start, which Valgrind has written by now. */
void signals_resume(void);
