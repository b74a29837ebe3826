/* What this process image saw that can make its counts differ between runs. */
#pragma once

#include "pub_tool_basics.h"

/* Notes a short lower-case phrase, once. */
void causes_add(const HChar *cause);
void causes_clear(void);

/* NULL past the last. */
const HChar *causes_get(UInt index);
