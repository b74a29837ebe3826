/* For whoever wants to know where the watched things happen. Each member may be NULL. */
#pragma once

#include "harness/tally/watch/meter.h"

extern struct watch_observer {
    /* @owner is a thread, or 0 for the process and its descendants. @region is NULL for the function. What the running
     * thread has done since the region's end, if that is already past, is the @excess. */
    void (*opened)(ThreadId owner, const HChar *region);
    void (*closed)(ThreadId owner, const HChar *region, const struct reading *excess);

    /* At an allocator's first instruction, and when that call has succeeded. */
    void (*allocating)(Addr allocator);
    void (*allocated)(ULong bytes);

    void (*thread_created)(ThreadId thread);
} watch_observer;
