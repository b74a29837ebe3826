/* Which lines of two versions of a file are the same line. */
#pragma once

#include "compare/verdict/flames.h"

/* With more lines added and removed than this, all between the first and the last of them count as touched. */
#define EDIT_LIMIT 2000

struct line_pair {
    guint64 number[OLD_AND_NEW]; /* from 1; 0 on the side that lacks it */
    bool touched;                /* added, removed or rewritten */
};

/*
 * A struct line_pair for each line of @texts (char *), in order, with as few touched as can be. White space at either
 * end of a line does not count. Where lines were replaced, the first old one pairs with the first new one, and so on.
 */
GArray *line_pairs_new(const GPtrArray *const texts[OLD_AND_NEW]);
