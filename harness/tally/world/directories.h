/* Directories are listed in the byte order of their names. */
#pragma once

#include "pub_tool_basics.h"

/* Drops the listings of descriptors @first to @last. */
void directories_forget(UInt first, UInt last);
