/* Notes the process's counts at each read of a clock, and at the entries of marked functions: each is a lap. A
 * framework reads the clock where its timing starts and stops, so the harness can pick out what was timed. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_tooliface.h"

Bool stopwatch_take_option(const HChar *option);
void stopwatch_print_usage(void);
void stopwatch_start(void);

/* The place of @symbol among the marks, counted from 1; 0 if it is none. */
UInt stopwatch_find_mark(const HChar *symbol);

/* Appends a lap for @mark to @block. */
void stopwatch_instrument(IRSB *block, UInt mark);

/* After a call that succeeded, once its answer is pinned. */
void stopwatch_after_syscall(UInt number, const UWord *arguments);

void stopwatch_reset(void);
void stopwatch_describe(VgFile *file);
