/* Why an estimate moved, from the parts that tally keeps of it. */
#pragma once

#include "compare/verdict/row.h"

/* Whether both sides have those parts. */
bool knows_costs(const struct row *row);

/* Adds a footnote for estimates that moved by more than the instructions explain, and one for the peak of memory. */
void note_causes(struct row *row);
