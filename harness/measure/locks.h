/* Tells packages that were installed for another version of the project's lock files. */
#pragma once

#include "harness/measure/copies.h"

/* Fails, with the cure, if @file is of such a package, so that both sides would use the same ones. */
bool locks_check(const struct side *side, const struct used_file *file, GError **error);
