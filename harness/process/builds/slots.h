/* The folders of the cache that hold kept checkouts. */
#pragma once

#include "harness/process/scratch.h"

/* Locks the folder for @name, which scratch_free() leaves in place. NULL if it is in use, or cannot be had. */
struct scratch *slot_claim(const char *name, bool takes_turns);

/* Notes the size of @slot, and removes the least recently used others beyond the limits. */
void slot_account(const struct scratch *slot, guint64 bytes);
