/* The words that nearly every block reads and writes. They lie together so that one pointer reaches all. */
#pragma once

#include "pub_tool_basics.h"

/* See tracer.h. */
struct cell {
    ULong context, runs;
};

extern struct recent {
    ULong clock;          /* the latest time at which a cache's line was used */
    ULong work;           /* the prices of all blocks so far; see estimate.h */
    ULong mispredictions; /* of the model machine */
    UInt history;         /* the outcomes of the latest conditional branches */
    UInt path;            /* the targets of the latest indirect branches */
    struct cell *row;
    ULong context;
} recent;
