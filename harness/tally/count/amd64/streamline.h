/* Makes the guest's own work cheaper. Memory accesses, branches and all that the guest can observe stay as they are. */
#pragma once

#include "harness/tally/count/ir.h"

IRSB *streamline_block(IRSB *block);
