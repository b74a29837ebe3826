/* A signal handler runs under the instruction that it interrupted. */
#pragma once

#include "pub_tool_basics.h"

/* At the core's pre_deliver_signal and post_deliver_signal events, once the chain is @thread's. */
void handlers_note_signal(ThreadId thread);
void handlers_note_return(ThreadId thread);

/* Only when @thread runs again do its registers show the handler. */
void handlers_resume(ThreadId thread);

void handlers_start(void);
void handlers_forget(ThreadId thread);
