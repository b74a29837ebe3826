/* For whoever wants to know where each count arises. With a tracer, a batch also adds one to its unit's cell in
 * recent.row, and each access or branch that may have missed is followed by a note. Without one, no code is added. */
#pragma once

#include "harness/tally/count/instrument.h"
#include "harness/tally/count/stalls.h"

extern struct tracer {
    /* Gives @batch its unit, and its accesses and its branch their tags. */
    void (*plan)(struct batch *batch, const struct reference *references, UInt count, const struct block_price *price);

    /* Makes the cell of @unit that of recent.context. */
    void (*claim)(UWord unit);

    void (*note)(UWord tag);

    /* The usual cases of note(), with arguments as for stalls_conditional(). False if note() is needed. */
    KEEPS_REGISTERS Bool (*try_note)(UWord, UWord, UWord, UWord tag);
} tracer;
