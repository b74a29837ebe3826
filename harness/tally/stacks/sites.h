/* The instructions that call. Each learns from its first call how its function's frame is laid out, so a stack that
 * was put aside or moved can be walked without debug information or frame pointers. */
#pragma once

#include "harness/tally/stacks/code.h"

enum site_kind {
    SITE_CALL,
    SITE_GENERATED, /* a call whose frame varies too much to be walked */
    SITE_SILENT,    /* a call by a runtime, which makes no frame */
    SITE_JUMP,      /* a tail call */
};

struct site {
    Addr return_address;
    UInt from, to; /* the contexts of its latest call */
    UInt position;
    UInt function;    /* the position of its start; 0 until that is known */
    UInt frame_size;  /* from its stack pointer up to its caller's; 0 until learned */
    UInt return_slot; /* how far up its own return address is */
    enum site_kind kind;
};

/* The site of the instruction from @address to @end. It lives for ever, and is renewed if other code takes its place.
 */
struct site *sites_add(const struct code_traits *traits, Addr address, Addr end, Bool is_jump);

/* The call that returns to @address, or NULL if none that has run does. */
struct site *sites_find(Addr address);

/* @site calls with the stack pointer at @stack, in a function that will return to @return_address and @caller_stack. */
void site_learn(struct site *site, Addr stack, Addr caller_stack, Addr return_address);

/* The call of the function in which @site is waiting with *@stack, which becomes that call's. NULL if unknown. */
struct site *site_caller(const struct site *site, Addr *stack);

/* No function's frame is taken to be larger. */
enum { MAX_FRAME_SIZE = 8 << 20 };
