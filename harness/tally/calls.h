/* The portable back end: plain IR and calls of C functions. */
#pragma once

#include "harness/tally/instrument.h"

back_end calls_add_batch;

/* As calls_add_batch for a batch without a branch, to be carried out only when @guard holds. */
void calls_add_guarded_batch(IRSB *block, const struct batch *batch, IRExpr *guard);
