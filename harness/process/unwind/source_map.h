/* From an address in a program or library to its function and line, through all that was inlined there. */
#pragma once

#include "harness/process/unwind/object.h"
#include "parsers/model/contexts.h"

/* Never fails: what has no DWARF gives bare symbols, and what has no symbols gives no names. */
struct source_map *source_map_open(const char *path);
void source_map_free(struct source_map *map);

/*
 * Appends a struct site for the function that holds the file's own @address, and one for each function that is inlined
 * there, outermost first. Names are not yet normalised. The strings belong to @map, and the objects are left NULL.
 */
void source_map_find(struct source_map *map, uint64_t address, GArray *sites);
