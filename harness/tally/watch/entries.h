/* Where the watched functions start. A file's symbols are read when its code first runs, and are kept by offset in the
 * file, so they hold wherever and however often it is mapped. */
#pragma once

#include "harness/tally/watch/allocations.h"
#include "harness/tally/watch/goroutines.h"

struct entry_roles {
    const struct allocator *allocator;
    Bool function;     /* the one that --count-function names */
    Bool untimed_wait; /* for a semaphore */
    enum go_role go;
    UInt mark; /* the stopwatch's, or 0 */
};

static inline Bool entries_has_role(struct entry_roles roles)
{
    return roles.allocator || roles.function || roles.untimed_wait || roles.go || roles.mark;
}

/* What starts in the block of guest code of @size bytes at @start. */
struct entry_roles entries_in(Addr start, SizeT size);
