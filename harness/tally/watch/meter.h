/* Each thread's own share of the counts, to be read at the two ends of a stretch of code. */
#pragma once

#include "harness/tally/count/costs.h"
#include "harness/tally/count/estimate.h"
#include "harness/tally/schedule/elapsed.h"

#include "pub_tool_libcprint.h"

enum {
    METER_ALLOCS = EVENT_BIM + 1,
    METER_ALLOC_BYTES,
    METER_COSTS,
    METER_ELAPSED = METER_COSTS + COST_COUNT, /* from here on, values are a thread's own, and do not add up */
    METER_COUNT = METER_ELAPSED + ELAPSED_COUNT
};

/* The events, the allocations, the estimated costs and the time. */
struct reading {
    ULong values[METER_COUNT];
};

void meter_start(void);
void meter_resume(ThreadId thread);

/* Sets every thread's readings to zero, along with the costs. */
void meter_reset(void);

/* Two readings of a thread can be compared if it held the meter between them. Otherwise a switch of threads is free. */
void meter_hold(void);
void meter_release(ThreadId thread);

void meter_read(ThreadId thread, struct reading *reading);

/* All threads of the process together, which needs no hold. */
void meter_read_process(struct reading *reading);

/* Adds @end - @start to @sum. */
void reading_add_span(struct reading *sum, const struct reading *start, const struct reading *end);

/* Writes " Ir=1 I1mr=2" and so on, and ends the line. */
void reading_write(VgFile *file, const struct reading *reading);

/* Writes the "desc:" line of the estimated costs of this image. */
void meter_describe(VgFile *file);

/* Writes a space and @text, percent-encoded. */
void word_write(VgFile *file, const HChar *text);
