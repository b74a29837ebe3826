/* The counts as the files show them: a row of columns for each position in a context. */
#pragma once

#include "harness/tally/stacks/cells.h"

struct row {
    UInt position;
    Long values[COLUMN_COUNT];
};

/* The name of @column, or NULL if it is not being counted. */
const HChar *column_name(UInt column);

/* Sums are gathered for one context at a time. */
void rows_add(UInt atom, Long amount);
void rows_add_unit(UInt unit, Long runs);

/* Returns them in the order of their first addition, to last until the next, and starts again from none. */
const struct row *rows_take(UInt *count);

void row_add(struct row *sum, const struct row *part, Long times);

/* Writes the columns that are being counted, but for zeros at the end, and ends the line. */
void row_write(const struct row *row);

/* Gives a cost or a call at position_of_caller to the call that led to *@context. */
void rows_resolve(UInt *context, UInt *position);
