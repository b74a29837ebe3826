/* The portable back end: plain IR and calls of C functions. */
#pragma once

#include "harness/tally/count/instrument.h"

/* Returns a copy of @block that counts its events. */
IRSB *calls_instrument(IRSB *block);

/* Appends to @block a batch without a branch, to be carried out only if @guard holds or is NULL. */
void calls_add_guarded_batch(IRSB *block, const struct batch *batch, IRExpr *guard);
