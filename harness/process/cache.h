/* $XDG_CACHE_HOME/benchgrind. It holds only what can be had again, so nothing here reports an error. */
#pragma once

#include "parsers/model/error.h"

/* Makes the folder @part of the cache, for this user alone. NULL if that fails. */
char *cache_folder(const char *part);

/* The same, for about @expected bytes to be added. Now and then removes the least recently used files beyond @limit. */
char *cache_lend(const char *part, size_t expected, size_t limit);

/* Writes a whole file or none, within that limit. */
void cache_write(const char *part, const char *name, const char *content, size_t size, size_t limit);
