/* What is counted for each context: the events, and then these. */
#pragma once

#include "harness/tally/count/costs.h"

enum column {
    COLUMN_WORK = EVENT_COUNT, /* est_cycles, in sixteenths */
    COLUMN_SYSCALLS,
    COLUMN_ALLOCS,
    COLUMN_ALLOC_BYTES,
    COLUMN_PEAK_BYTES,
    COLUMN_WAIT_NS,
    COLUMN_COUNT,
    COLUMN_BITS = 5
};

_Static_assert(COLUMN_COUNT <= 1 << COLUMN_BITS, "an atom must have room for each column");

/* An atom is one column at one position. It is never 0. */
static inline UInt atom_of(UInt position, UInt column)
{
    return position << COLUMN_BITS | column;
}

static inline UInt atom_position(UInt atom)
{
    return atom >> COLUMN_BITS;
}

static inline UInt atom_column(UInt atom)
{
    return atom % (1 << COLUMN_BITS);
}
