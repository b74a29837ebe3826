/* Calls that create, name or reap processes and threads. */
#pragma once

#include "pub_tool_basics.h"

/* In any thread but a process's first, before its first instruction. */
void processes_begin_thread(ThreadId thread);

void processes_end_thread(void);
void processes_start(void);
void processes_end(void);
