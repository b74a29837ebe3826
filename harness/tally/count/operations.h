/* What VEX's operations stand for on a real core. */
#pragma once

#include "harness/tally/count/ir.h"

struct timing {
    UChar latency, busy; /* see prices.h */
};

/* Of the operation at the top of @value. */
struct timing operation_timing(const IRExpr *value);

/* Of an instruction that VEX leaves to a helper. */
UInt operation_helper_busy(const IRDirty *helper);
