#pragma once

#include "harness/git/repository.h"

/*
 * Makes @destination, a checkout of HEAD, like the work tree of @source but for ignored files and submodules.
 * Adds to @nested the paths (char *) of untracked repositories, which it leaves to the caller.
 */
bool uncommitted_copy(const struct repository *source, const char *destination, GPtrArray *nested, GError **error);
