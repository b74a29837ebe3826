/* Files that the harness has to hear of, since they can spoil a comparison in ways that one run cannot see. */
#pragma once

#include "pub_tool_basics.h"

/* The program met a file of the other side's checkout. Call once for each. */
void mentions_add_foreign(const HChar *path);

void mentions_clear(void);

/* "KIND: PATH", or NULL past the last. */
const HChar *mentions_get(Word index);
