/* Each thread's chain of open calls, which decides the context that its costs go to.
 *
 * A call is over once the stack pointer has passed it, however that came about. If the pointer turns up on another
 * stack, the chain is read anew from that stack. Nothing is kept for a coroutine that is not running. */
#pragma once

#include "harness/tally/stacks/sites.h"

enum link_kind {
    LINK_CALL,
    LINK_JUMP,        /* a tail call, which ends with the call under it */
    LINK_SIGNAL,      /* the interrupted instruction */
    LINK_INTERPRETER, /* adds no caller, and bears the frames of the language that it runs */
    LINK_INTERPRETED,
};

struct link {
    Addr caller_stack, return_address; /* the stack pointer and the next instruction once it is over */
    Addr callee;                       /* what was called; of an interpreted frame, where the interpreter keeps it */
    UInt position, function;           /* as for contexts_enter(); 0 if it adds no caller */
    UInt context;                      /* inside it */
    enum link_kind kind;
};

/* The running thread's. links[0] stands for the empty stack. */
extern struct chain {
    struct link *top, *links, *end;
} chain;

void chains_start(void);
void chains_resume(ThreadId thread);

/* For a thread that is about to begin. */
void chains_forget(ThreadId thread);

/* Puts the running thread's calls under @root. */
void chains_set_root(UInt root);

/* These three keep the current context up to date. A pushed link is given its context. */
void chains_push(struct link link);
void chains_pop_to(struct link *top);
void chains_move_top(UInt position);

/* The highest stack pointer that leaves the top call open, plus one. */
extern Addr chains_limit;

/* For translated code. @stack is the pointer as the callee will leave it, or as the return or the jump has. */
void chains_call(struct site *site, Addr stack, Addr target);
void chains_tail_call(struct site *site, Addr stack, Addr target, Addr return_address);
void chains_tail_call_if_last(struct site *site, Addr stack, Addr target, Addr return_address);
void chains_return(Addr stack, Addr target);
void chains_jump(Addr stack, Addr target);
void chains_switch(Addr stack, Addr target);

/* Reads the chain anew for a thread that goes on at @address, as after a change of stacks. */
void chains_arrive(Addr stack, Addr address, Bool may_be_new_stack);
