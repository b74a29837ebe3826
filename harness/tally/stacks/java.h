/* The frames of HotSpot's interpreter, which calls by jumping. tally looks at its frame and its place in the bytecode
 * whenever it goes on to the next instruction. */
#pragma once

#include "harness/tally/stacks/code.h"

#include "pub_tool_tooliface.h"

/* Edits @block, which is instrumented already and starts at @address, in code with @traits. */
void java_instrument(IRSB *block, const struct code_traits *traits, Addr address);
