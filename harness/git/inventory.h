/* What the user's work tree holds, nested repositories included. Paths are from its root. */
#pragma once

#include "harness/git/repository.h"
#include "parsers/model/fields.h"

/* Adds to @paths (char *) the virtual environments and node_modules folders that git does not track. */
bool inventory_dependencies(const struct repository *repository, GPtrArray *paths, GError **error);

/* Adds the signature of each file that is not ignored, and the commit of each nested repository. */
bool inventory_files(const struct repository *repository, GTree *signatures, GError **error);
