/* The costs that no unit foresees. The ordinary counting adds them to its totals, and is left alone: whatever those
 * have gained since the last look belongs to the access or the branch that has just been simulated. */
#pragma once

#include "harness/tally/count/stalls.h"

void misses_start(void);

/* For the tracer. */
KEEPS_REGISTERS Bool misses_try(UWord, UWord, UWord, UWord tag);
void misses_note(UWord tag);

/* Charges @context and @position with any other cycles since the last look. */
void misses_charge(UInt context, UInt position);

/* Passes on to the cells all that has been noted. */
void misses_flush(void);

/* Call once the totals have been set to zero. */
void misses_reset(void);
