/* Makes a block tell the chain of its calls, returns and jumps out of a function. */
#pragma once

#include "harness/tally/stacks/code.h"

#include "pub_tool_tooliface.h"

/* Edits @block, which is instrumented already and starts in code with @traits. */
void transfers_instrument(IRSB *block, const struct code_traits *traits);
