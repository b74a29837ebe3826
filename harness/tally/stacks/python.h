/* Python's frames, in CPython 3.11 and later.
 *
 * The interpreter notes in its frame where each instruction is before it runs it. So tally watches stores to that
 * field, and one that leaves the current line or frame changes the chain. The program needs no flag and runs as it
 * would. */
#pragma once

#include "harness/tally/stacks/code.h"

#include "pub_tool_tooliface.h"

/* Edits @block, which is instrumented already and starts at @address, in code with @traits. */
void python_instrument(IRSB *block, const struct code_traits *traits, Addr address);
