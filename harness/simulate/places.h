/* Between the paths that a simulation sees, the names that a manifest has for them, and our own paths. */
#pragma once

#include "harness/process/stage.h"

#define IN_PRIVATE "private"

/* Without namespaces, this link in the private folder leads to Valgrind's. */
#define VALGRIND_LINK "valgrind"

typedef struct places places;

struct places *places_new(const struct stage *stage);
void places_free(struct places *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(places, places_free)

/* Where a simulation sees the stage's private folder. */
char *places_private(const struct stage *stage);

/* For the canonical path @shown, at which there is a file or, unless it @exists, none. */
char *places_name(const struct places *places, const char *shown, bool exists);

/* NULL if the name is of a place that this stage lacks. */
char *places_path(const struct places *places, const char *name);

bool name_is_inside(const char *name);

/* Whether it tells nothing of the user or the machine. */
bool name_is_public(const char *name);

/* Whether the file at @path is one that a distribution installs. */
bool path_is_distributed(const char *path);

/* What native runs call the @path of a simulation, whose private folder may be elsewhere while it runs. */
char *places_as_native(const struct stage *stage, const char *path);
