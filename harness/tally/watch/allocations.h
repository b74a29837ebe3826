/* Counts the outermost calls of the program's own allocator that succeed, and the bytes that they ask for. */
#pragma once

#include "harness/tally/watch/symbols.h"

#include "pub_tool_libcprint.h"
#include "pub_tool_tooliface.h"

struct allocator;

extern struct allocations {
    ULong count, bytes;
} allocations;

void allocations_start(void);

/* The allocator that @symbol is, if any. */
const struct allocator *allocator_find(const struct symbol *symbol);

void allocations_note_symbol(const struct symbol *symbol);

/* Call for each object file, in the order in which their code first runs. */
void allocations_note_object(const struct object_traits *traits, Bool has_allocator);

/* Appends what must precede the first instruction of @allocator, which is at @address. */
void allocations_instrument(IRSB *block, const struct allocator *allocator, Addr address);

/* Why this process may allocate unseen, or NULL. */
const HChar *allocations_hidden(void);

/* Writes " allocs=1 alloc_bytes=2". */
void allocations_write(VgFile *file, ULong count, ULong bytes);

void allocations_describe(VgFile *file);
