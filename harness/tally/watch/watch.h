/* Watching: counts allocations, the inside of one function, and the regions that a program marks. It adds no guest
 * code and touches no guest memory, so the other counts stay as they are. parsers/regions reads what it writes. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_tooliface.h"

Bool watch_take_option(const HChar *option);
void watch_print_usage(void);

/* Call once the options are read. Takes the core's pre_thread_ll_create event. */
void watch_start(void);

Bool watch_is_enabled(void);

/* Whether watch_instrument() adds something to that block which its bytes alone do not decide. */
Bool watch_adds_to(const VexGuestExtents *extents);

/* Edits the instrumented @block in place, at its start and its end. All counts must be up to date at both. */
void watch_instrument(IRSB *block, const VexGuestExtents *extents);

/* Call at the core's start_client_code event. */
void watch_resume(ThreadId thread);

void watch_before_syscall(ThreadId thread, UInt number, const UWord *arguments);
void watch_after_syscall(ThreadId thread, UInt number, const UWord *arguments, SysRes result);

/* Call whenever the costs have been set to zero. */
void watch_reset(void);

/* Writes "desc:" lines for the counts so far. */
void watch_describe(VgFile *file);
