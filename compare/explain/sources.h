/* The files that two sides' debug information names: where they are, and whose. */
#pragma once

#include "compare/explain/source_file.h"

/* Where one side's sources are. With NULL members, paths are taken as they stand, and none is the user's. */
struct source_root {
    const char *recorded; /* the checkout's root as the compiler saw it */
    const char *real;     /* the same for us, and the start of relative paths */
};

/* Borrows the roots' paths. */
struct sources *sources_new(const struct source_root roots[OLD_AND_NEW]);
void sources_free(struct sources *sources);
DEFINE_AUTOPTR(sources)

/*
 * The source that @side calls @file, which stays owned by @sources. It is the user's if it is in the checkout and not
 * in a folder of installed packages. "shop/Cart.java" and ".../site-packages/shop/cart.py" are sought in every folder.
 */
struct source_file *sources_find(struct sources *sources, int side, const char *file);

/* Likewise, whether a program or library is the user's. */
bool sources_own_object(const struct sources *sources, int side, const char *object);
