/* The counts of each context: how often each unit ran in it, and what it added to each atom.
 *
 * Translated code counts in one array, where each context has a row that starts at a place of its own and has a cell
 * for each unit. Rows overlap, so a cell names its context, and its count moves to a table when another claims it. */
#pragma once

#include "harness/tally/count/recent.h"
#include "harness/tally/stacks/columns.h"

enum { ROW_BITS = 17, ITEM_IS_UNIT = 1U << 31 };

extern struct cell *cell_rows;

static inline struct cell *cells_row(UInt context)
{
    return cell_rows + (context * 0x9e3779b1 >> (32 - ROW_BITS));
}

/* Costs go to @context from now on. */
static inline void cells_enter(UInt context)
{
    recent.context = context;
    recent.row = cells_row(context);
}

/* Beyond @limit counts, a new one loses its callers but one, and much later that one too. */
void cells_start(ULong limit);

/* For the tracer. */
void cells_claim(UWord unit);

void cells_add(UInt context, UInt atom, Long amount);

/* Likewise for a cost in a runtime's function. Only a context in which the runtime has done much tells those apart,
 * since most lines of a script run a few instructions each of many. */
void cells_add_merged(UInt context, UInt atom, Long amount);

void cells_reset(void);

struct count {
    UInt context, item; /* an atom, or a unit with ITEM_IS_UNIT */
    Long amount;
};

/* All counts so far, ordered by context, and then one with a context of 0. The caller frees them. */
struct count *cells_sorted(void);
