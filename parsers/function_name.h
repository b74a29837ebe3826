/* From a symbol, or a profiler's spelling of one, to the name that the function keeps from build to build. */
#pragma once

#include <stdbool.h>

/* In order of rank: a cold piece of a split body is cold. */
enum function_piece {
    PIECE_WHOLE, /* the function, or a specialised copy of it */
    PIECE_BODY,  /* ".part": all but a head that callers may have inlined */
    PIECE_COLD,  /* ".cold": unlikely code, which is jumped to and never called */
};

struct function_traits {
    enum function_piece piece;
    bool reentered; /* Callgrind's "'2": the function was already on the stack */
    bool unnamed;   /* "???" or a bare address */
};

/* Demangles C++ and Rust, and drops symbol versions, Rust hashes and clone suffixes. @traits may be NULL. */
char *function_name_normalise(const char *symbol, struct function_traits *traits);

/* Whether a user's @typed means the normalised @name: all of it, or without scope, template or parameter lists. */
bool function_name_matches(const char *name, const char *typed);
