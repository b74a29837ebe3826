/* Instructions that read the real processor. VEX makes a helper call of each, for which we put in our own. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

void instructions_pin(IRSB *block);
