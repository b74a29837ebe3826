/* The stacks of whole runs in the cache. Their names have to say all that they depend on. */
#pragma once

#include <glib.h>

void profile_cache_keep(const char *name, const GString *files);

/* NULL if they are missing or damaged. */
GString *profile_cache_recall(const char *name);
