/* Follows the calls of one Go function. A goroutine moves between threads and its stack moves in memory, so a call is
 * known by its goroutine and by its distance from the top of that stack. Needs Go 1.18, for the register that holds
 * the goroutine. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

enum go_role { GO_NONE, GO_FUNCTION, GO_SCHEDULE, GO_SWITCH };

/* Each is told of the running thread. */
struct goroutine_events {
    void (*arrive)(void); /* it is now inside a call, which is new or has been waiting */
    void (*depart)(void);
    void (*lose)(void); /* it entered the function, but not on a goroutine's stack */
};

void goroutines_start(const struct goroutine_events *events);

/* The role of one of the runtime's own symbols. */
enum go_role goroutines_role(const HChar *symbol);

/* Appends what must precede the first instruction of a symbol with @role. */
void goroutines_instrument_entry(IRSB *block, enum go_role role);

/* Appends the check to @block, if it may end a call. */
void goroutines_instrument_return(IRSB *block);

void goroutines_resume(ThreadId thread);
void goroutines_end_thread(ThreadId thread);
