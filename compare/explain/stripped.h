/* A program that has symbols on one side only. */
#pragma once

#include "compare/explain/explanation.h"

/* Makes the counts of its functions unknown on the other side, where they would read as 0. Call it after all counts. */
void stripped_mark_unknown(struct explanation *explanation);
