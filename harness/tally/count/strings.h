/* x86's repeated string instructions. Valgrind runs one as a loop over its elements, where a core moves 32 bytes at a
 * time. Its first element ends the block that leads up to it, and a block of its own loops over the rest. */
#pragma once

#include "harness/tally/count/ir.h"

enum { STRING_STEP = 32 };

struct string {
    UInt element_size; /* 0 if the instruction is none */
    Bool reads_source, reads_target, writes_target;
    Bool is_plain; /* no prefix changes its addresses */
};

struct string_step {
    IRExpr *is_due; /* whether a whole number of steps is left */
    IRExpr *source, *target;
};

struct string strings_decode(Addr address, UInt length);

/* These append to the start of the block that loops. The second does a step at once, where that comes to the same. */
struct string_step strings_look(IRSB *block, struct string string);
void strings_leap(IRSB *block, struct string string, struct string_step step, Addr address);
