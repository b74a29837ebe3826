/* Finds the events in a block of guest code, and hands them to a back end in batches. */
#pragma once

#include "harness/tally/count/cache.h"
#include "harness/tally/count/costs.h"
#include "harness/tally/count/pipeline.h"

struct reference {
    enum event event; /* EVENT_IR, EVENT_DR or EVENT_DW */
    struct place *place;
    Addr instruction;
    IRExpr *address;
    UInt size;
    Bool is_call;
    UInt flags;
};

/* An access at base + offset that has to be simulated. */
struct access {
    IRExpr *base; /* a temporary, or NULL for a constant address */
    Long offset;  /* fits 32 bits if there is a base */
    enum cache_level level;
    UInt size;
    UInt flags;                        /* ACCESS_WRITES and ACCESS_CHASES */
    Bool starts_in_newest;             /* its first line is known to be the newest of its set */
    ULong *misses;                     /* first level, then last */
    const struct reference *reference; /* only while the batch is planned */
    UInt tag;                          /* like a branch's tag and a batch's unit, 0 without a tracer */
};

enum branch_kind { BRANCH_NONE, BRANCH_CONDITIONAL, BRANCH_INDIRECT };

struct branch {
    enum branch_kind kind;
    UInt site;     /* see predictor_site() */
    IRExpr *value; /* the guard of the exit that follows the batch, or the target */
    Bool inverted; /* the exit is the way on when the guest's branch is not taken */
    ULong *misses;
    Addr instruction;
    UInt tag;
};

/* What to do at one point of a block: add one to each counter, make the accesses in order, and predict the branch. */
struct batch {
    ULong *counters[SHAPE_MAX_ACCESSES + 1];
    UInt counter_count;
    struct access accesses[SHAPE_MAX_ACCESSES];
    UInt access_count;
    struct branch branch;
    UInt work, costly; /* see struct block_price */
    UInt unit;
};

/* Appends to @block the statements that carry out @batch. */
typedef void back_end(IRSB *block, const struct batch *batch);

/* Returns a copy of @block that counts its events. */
IRSB *instrument_block(const IRSB *block, struct block_price price, back_end *add_batch);
