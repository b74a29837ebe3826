#pragma once

#include "harness/measure/side.h"

/* Call before storing @side's results. Marks as local each manifest with a path that holds a value of the caller's. */
void side_guard_values(const struct side *side);
