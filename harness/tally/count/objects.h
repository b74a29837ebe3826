/* The files that the program has mapped as code: itself, its loader and its libraries, but none of Valgrind's. */
#pragma once

#include "pub_tool_basics.h"

/* Call before the options are read. */
void objects_register(void);

/* Returns the path of the file that is mapped at @address, or NULL. */
const HChar *objects_path_at(Addr address);

/* Returns the path of the object at @index, in order of first mapping, or NULL after the last. */
const HChar *objects_path(Word index);
