/* $XDG_CACHE_HOME/benchgrind. It holds only what can be had again, so nothing here reports an error. */
#pragma once

#include "parsers/model/error.h"

/* Makes the folder @part of the cache, for this user alone. NULL if that fails. */
char *cache_folder(const char *part);

/* Writes a whole file or none, and now and then removes the least recently used ones of @part beyond @limit bytes. */
void cache_write(const char *part, const char *name, const char *content, size_t size, size_t limit);
