/* Reads and writes, by what is behind the descriptor. */
#pragma once

#include "pub_tool_basics.h"

/* @fd is about to name another file, or none. */
void descriptors_forget(Int fd);
