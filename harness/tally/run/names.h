/* Lists of file names, which own their strings. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_xarray.h"

XArray *names_new(void);
void names_free(XArray *names);
void names_add(XArray *names, const HChar *name);
HChar *names_at(const XArray *names, Word index);

/* By the bytes of each last name, but for "." and "..", which programs expect first. */
void names_sort(XArray *names);

Bool name_is_dots(const HChar *name);
