/* The calling convention, and how a marker of benchgrind.h looks. */
#pragma once

#include "harness/tally/count/ir.h"

#include "pub_tool_guest.h"

#ifdef VGA_amd64
enum {
    STACK_POINTER = GUEST_OFFSET(RSP),
    FRAME_POINTER = GUEST_OFFSET(RBP),
    FIRST_ARGUMENT = GUEST_OFFSET(RDI),
    SECOND_ARGUMENT = GUEST_OFFSET(RSI),
    THIRD_ARGUMENT = GUEST_OFFSET(RDX),
    RESULT = GUEST_OFFSET(RAX),
    GOROUTINE = GUEST_OFFSET(R14),
    PUSHED_BY_CALL = 8,
    MARKER_GAP = 7, /* what a marker jumps over; its signature is the last four bytes */
};
#else
enum {
    STACK_POINTER = GUEST_OFFSET(XSP),
    FRAME_POINTER = GUEST_OFFSET(X29),
    FIRST_ARGUMENT = GUEST_OFFSET(X0),
    SECOND_ARGUMENT = GUEST_OFFSET(X1),
    THIRD_ARGUMENT = GUEST_OFFSET(X2),
    RESULT = GUEST_OFFSET(X0),
    GOROUTINE = GUEST_OFFSET(X28),
    PUSHED_BY_CALL = 0,
    MARKER_GAP = 4,
};
#endif

/* Where the function will return to, at its first instruction. */
static inline IRExpr *guest_return_address(IRSB *block)
{
#ifdef VGA_amd64
    return ir_bind(block, IRExpr_Load(Iend_LE, Ity_I64, guest_register(block, STACK_POINTER)));
#else
    return guest_register(block, GUEST_OFFSET(X30));
#endif
}
