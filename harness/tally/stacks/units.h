/* A unit is what one run of a batch costs before any miss, position by position. Units are numbered from 1, and equal
 * ones have one number, so code that is translated again needs no more memory. */
#pragma once

#include "harness/tally/count/instrument.h"
#include "harness/tally/stacks/code.h"

enum { MAX_UNITS = 1 << 21 };

/* A tag is the atom of the first kind of miss that there may be, and perhaps this. */
enum { TAG_IN_RUNTIME = 1 << 30 };

struct part {
    UInt atom, amount;
};

struct unit {
    UInt count;
    enum code_kind kind;
    struct part parts[]; /* those of one position are adjacent */
};

void units_start(void);

/* For the tracer. */
void units_plan(struct batch *batch, const struct reference *references, UInt count, const struct block_price *price);

const struct unit *unit_get(UInt number);

/* One more than the highest number. */
UInt units_end(void);
