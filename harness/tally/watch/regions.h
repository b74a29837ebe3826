/* The regions that a program marks. One of benchgrind.h counts the thread that began it. One that is marked by looking
 * up a path counts the whole process and its descendants, since a runtime moves work between threads. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_tooliface.h"

void regions_start(void);

/* Appends the marker's work to @block, if the guest code, which stops at @end, ends with one. */
void regions_instrument(IRSB *block, Addr end);

void regions_before_syscall(ThreadId thread, UInt number, const UWord *arguments);
void regions_after_syscall(ThreadId thread, UInt number, const UWord *arguments);

/* Does what looking up a marker's path does. */
void regions_mark(const HChar *name, Bool begins);

/* In a forked child, the regions that are open stay the parent's: the child may end them or not. */
void regions_disown(void);

void regions_end_thread(ThreadId thread);
void regions_reset(void);
void regions_describe(VgFile *file);
