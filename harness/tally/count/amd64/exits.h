/* The sequences by which VEX's code leaves a block. Each is one instruction to VEX, given here as its bytes. */
#pragma once

#include "harness/tally/count/amd64/assembler.h"

#include "libvex.h"

/* A side exit starts with a conditional jump over the rest of it. */
enum { EXITS_GUARD_SIZE = 2 };

Bool exits_is_side_exit(const VexTranslateArgs *request, const UChar *bytes, UInt size);

/* Appends the instruction to @code, in a cheaper form if it is an unconditional exit. */
void exits_copy(struct code *code, const VexTranslateArgs *request, const UChar *bytes, UInt size);
