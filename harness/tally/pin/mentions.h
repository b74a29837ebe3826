/* Files that the harness has to hear of, since they can spoil a comparison in ways that one run cannot see. */
#pragma once

#include "pub_tool_basics.h"

/* The program set out to create, change or remove @name in @directory. Another benchmark may be doing so too. */
void mentions_add_written(const HChar *directory, const HChar *name);

/* The program met a file of the other side's checkout. Call once for each. */
void mentions_add_foreign(const HChar *path);

void mentions_clear(void);

/* "KIND: PATH", or NULL past the last. */
const HChar *mentions_get(Word index);
