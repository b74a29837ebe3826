/* A program that has symbols on one side only. */
#ifndef COMPARE_EXPLAIN_STRIPPED_H
#define COMPARE_EXPLAIN_STRIPPED_H

#include "compare/explain/explanation.h"

/* Makes the counts of its functions unknown on the other side, where they would read as 0. Call it after all counts. */
void stripped_mark_unknown(struct explanation *explanation);

#endif
