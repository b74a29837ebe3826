/* Git LFS, whose filter may be absent or told to skip. */
#pragma once

#include "harness/git/repository.h"

/* The folder of the local objects; NULL if there is none. */
char *lfs_store(const struct repository *repository);

/* Puts the content in place of each pointer in the checkout at @destination whose object @source has. */
bool lfs_fill(const struct repository *source, const char *destination, GError **error);
