/* The names that a runtime gives its generated code by writing to perf-PID.map. They are taken as they are written,
 * since later code may have the same address. What it writes to a jitdump file is passed on. */
#pragma once

#include "pub_tool_basics.h"

struct mapped_code {
    Addr start, end;
    UInt position;
    ULong lines;     /* its key in the jitdump file, or 0 if that will have none for it */
    Bool is_runtime; /* a helper of the runtime's, and no function of the program's */
};

/* Call after each system call. @result is minus errno for a failure. */
void perf_map_note_call(UWord number, const UWord *arguments, Word result);

Bool perf_map_find(Addr address, struct mapped_code *code);
