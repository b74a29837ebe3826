/* What a block costs a core that hits its caches and predicts its branches. It is worked out once, from the IR.
 *
 * The core runs as fast as its narrowest unit allows, unless a chain of dependence holds it back. A chain that a block
 * hands to its own next run counts in full. Other chains overlap with the blocks around them, and count in part. */
#pragma once

#include "harness/tally/count/ir.h"

enum { MAX_WEIGHTS = 100 }; /* VEX puts no more instructions in a block */

/* How much of its block's work an instruction is to be blamed for, relative to the others. */
struct weight {
    Addr instruction;
    UInt weight;
};

struct block_price {
    UInt work;     /* in sixteenths of a cycle, for each time that the block's first instruction runs */
    UInt costly;   /* the share of that which costly instructions cause */
    ULong chasers; /* a bit for each instruction, modulo 64, whose load gives the address of its next one */
    const struct weight *weights; /* until the next block is priced */
    UInt weight_count;
};

struct block_price pipeline_price(const IRSB *block);
