/* The two words that nearly every block reads and writes. They lie together so that one pointer reaches both. */
#pragma once

#include "pub_tool_basics.h"

extern struct recent {
    ULong clock;  /* the latest time at which a cache's line was used */
    UInt history; /* the outcomes of the latest conditional branches */
} recent;
