/* Compares a symbol with the name that a user gave for a function. */
#pragma once

#include "pub_tool_basics.h"

enum name_match {
    NAME_OTHER,
    NAME_SCOPED, /* the same, but for a namespace or class that the user left out */
    NAME_SAME,
};

/* @typed is the symbol, or its demangled name with or without template and parameter lists. Copies that the compiler
 * made have their original's name. For NAME_SCOPED, *@whole is the name to give; the caller frees it. */
enum name_match name_compare(const HChar *symbol, const HChar *typed, HChar **whole);

/* Likewise for Go, where @typed may leave out type arguments, and the "(*" and ")" around a receiver. */
enum name_match name_compare_go(const HChar *symbol, const HChar *typed, HChar **whole);
