/*
 * Notes are text that anyone can edit, and a merge may leave a benchmark with the regions of another build. So a stored
 * row that may be reused has a checksum of its inputs, its counts and those of its regions.
 */
#pragma once

#include "parsers/model/results.h"

/* Gives each row of @results that others may reuse its checksum, and takes the key from the rest. */
void checksums_add(struct results *results);

/* The row at @index of @entry, then its counted regions, all borrowed. NULL unless they are exact and as they were. */
GPtrArray *checksum_verify(const struct results *entry, guint index);
