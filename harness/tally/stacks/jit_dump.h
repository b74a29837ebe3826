/* The lines that a runtime gives its compiled code in jit-PID.dump. It buffers that file, so a line may be known only
 * long after its code has run. */
#pragma once

#include "harness/tally/stacks/table.h"

/* Takes the next @size bytes of the file. */
void jit_dump_take(const UChar *bytes, SizeT size);

/* Stands for a piece of code both here and in the perf map: by where it is, and how many were there before it. */
ULong jit_dump_key(struct table *counts, Addr start, SizeT size);

/* A position @offset bytes into that piece. It is like @function until jit_dump_resolve() gives it its line. */
UInt jit_dump_position(ULong key, UInt function, UInt offset);

void jit_dump_resolve(void);
