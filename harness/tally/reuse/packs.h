/* Files of records, each found by a 32-bit key. A file is only ever replaced whole, so runs can share a folder. A
 * record has a checksum, and a damaged one is as good as none. Nothing here reports an error. */
#pragma once

#include "pub_tool_basics.h"

struct pack;

/* Reserves the memory. Call it whether or not packs are used, so that the program finds the same addresses free. */
void packs_start(void);

ULong packs_hash(ULong seed, const void *bytes, SizeT size);

/* The pack of that @name in @folder, which may be empty. NULL if there is no room for another. */
struct pack *pack_open(const HChar *folder, ULong name);

/* Returns the record, and its @size, or NULL. */
const void *pack_find(const struct pack *pack, UInt key, UInt *size);

/* Returns room for a record that will replace any with that key, or NULL. It must be filled before packs_save(). */
void *pack_add(struct pack *pack, UInt key, UInt size);

/* Writes each pack that has grown enough to be worth it. */
void packs_save(void);

/* For a forked child: what was added so far is its parent's to save. */
void packs_disown(void);
