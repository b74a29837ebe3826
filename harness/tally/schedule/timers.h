/* Alarms, POSIX timers and timer descriptors, on simulated time. */
#pragma once

#include "pub_tool_basics.h"

/* Drops the timers that do not outlive exec. */
void timers_start(void);
void timers_end_process(void);

/* Fires those of this process that are due. */
void timers_fire(void);

/* The descriptors from @first to @last are closed. */
void timers_forget(UInt first, UInt last);
