/* The files of whole profiles in the cache. Their names have to say all that they depend on. */
#pragma once

#include "parsers/profile/reader.h"

/* @files is what a request's "raw" was given. */
void profile_cache_keep(const char *name, const GString *files);

/* The sum over all processes; NULL if it is missing or damaged. */
struct profile *profile_cache_recall(const char *name, enum profile_detail detail);
