/* The machine code for each step of a batch.
 *
 * The usual outcome of a step, a hit on the newest line of a set or a branch that confirms its prediction, runs
 * straight through a few instructions. Any other takes a detour, which is kept out of the way after the block. */
#pragma once

#include "harness/tally/count/amd64/assembler.h"
#include "harness/tally/count/instrument.h"

/* A translation being written. Jumps between its two parts are 32 bits long and fixed by steps_link. */
struct translation {
    struct code hot, cold;
    Bool holds_anchor; /* r11 has the address of `recent` */
    Bool holds_clock;  /* rdx stands for recent.clock */
    UInt jump_count;
    struct jump {
        UInt end, target;
        Bool to_cold;
    } * jumps;
};

/* No batch adds more than this to either part, or more jumps. */
enum { STEP_MAX_SIZE = 2048, STEP_MAX_JUMPS = 64 };

/* Chooses the routines for the caches and the host. Returns False if the caches are too large to be reached. */
Bool steps_start(void);

/* Readies r11 for the steps that follow, and leaves the flags alone. Steps call it themselves, but each way out of a
 * branch would then need to. */
void steps_anchor(struct translation *translation);

void steps_count(struct translation *translation, ULong *counter);
void steps_work(struct translation *translation, UInt work, UInt costly);
void steps_unit(struct translation *translation, UInt unit);

/* Makes the first of @limit accesses, and any after it that come cheaply with it, and returns how many.
 * @base is the register that holds the base of those that have one. */
UInt steps_access(struct translation *translation, const struct access *accesses, UInt limit, enum reg base);

void steps_conditional(struct translation *translation, const struct branch *branch, Bool taken);
void steps_indirect(struct translation *translation, const struct branch *branch, enum reg target);

/* Call between a step and any code of VEX's. */
void steps_yield(struct translation *translation, Bool changes_r11);

/* Fixes the jumps, for the cold part to follow the hot one directly. */
void steps_link(struct translation *translation);
