/* Notices when a call is over, by its stack frame going away. So recursion, tail calls, longjmp and exceptions need no
 * cases of their own, and only the outermost call of each kind is followed. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

enum frame_kind { FRAME_ALLOCATOR, FRAME_FUNCTION, FRAME_KIND_COUNT };

struct frame {
    Addr caller_stack; /* the stack pointer after a return; 0 while no call is open */
    Addr return_address;
    Bool off_stack; /* on the stack of a coroutine or a signal handler; set for FRAME_FUNCTION only */
    /* Called as the frame goes. @returned is False after a jump out of it, and @result is then meaningless. */
    void (*leave)(Bool returned, UWord result);
};

void frames_start(void);

/* Opens a call in the running thread, from its first instruction. False if one of that kind is open already. */
Bool frames_enter(enum frame_kind kind, Addr stack, Addr return_address, void (*leave)(Bool returned, UWord result));

const struct frame *frames_of(ThreadId thread, enum frame_kind kind);

/* Drops the open calls of a thread that has gone. */
void frames_forget(ThreadId thread);

void frames_resume(ThreadId thread);

/* Appends the check to @block, if it may end a call. */
void frames_instrument(IRSB *block);
