/* A set of names that all processes of a run share, and that only grows. */
#pragma once

#include "pub_tool_basics.h"

void marks_add(const void *name, SizeT size);
Bool marks_have(const void *name, SizeT size);
