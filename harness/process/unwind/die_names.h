/* The names of functions and files in DWARF's entries. Each is worked out once, and is NULL if unknown. */
#pragma once

#include <elfutils/libdw.h>

struct die_names *die_names_new(void);
void die_names_free(struct die_names *names);

/* The mangled name, or else the plain one within its scopes. */
const char *die_function(struct die_names *names, Dwarf_Die *die);

/* The path that @attribute, such as DW_AT_call_file, refers to. */
const char *die_file(struct die_names *names, Dwarf_Die *die, unsigned attribute);

/* @file, which libdw owns, from the folder in which @unit was compiled. */
const char *die_path(struct die_names *names, Dwarf_Die *unit, const char *file);
