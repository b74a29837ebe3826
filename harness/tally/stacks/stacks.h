/* Call stacks: the costs of each calling context. They are kept beside the ordinary counts, which they leave as they
 * are, and add up to them. Every call does nothing unless a file for them was asked for. */
#pragma once

#include "harness/tally/count/kernel_work.h"

#include "pub_tool_tooliface.h"

Bool stacks_take_option(const HChar *option);
void stacks_print_usage(void);

/* Call once the options are read. Takes the core's post_deliver_signal event. */
void stacks_start(void);

/* Edits the instrumented @block in place. Call it after watch_instrument(). */
void stacks_instrument(IRSB *block, const VexGuestExtents *extents);

/* At the core's start_client_code and pre_deliver_signal events. */
void stacks_resume(ThreadId thread);
void stacks_before_handler(ThreadId thread);

/* Before a system call; when it has returned, before its cost is added; and after that. */
void stacks_before_syscall(void);
void stacks_enter_kernel(ThreadId thread, const struct system_call *call);
void stacks_leave_kernel(void);

/* Call whenever the costs have been set to zero. */
void stacks_reset(void);

/* These write the counts so far, and return False if they could not. */
Bool stacks_write_tree(Int descriptor);
Bool stacks_write_callgrind(Int descriptor);
