/* Random bytes that are the same in every run, and differ from process to process. */
#pragma once

#include "pub_tool_basics.h"

ULong entropy_next(void);

/* Leaves the real bytes in place under --pin-entropy=no. */
void entropy_replace(void *bytes, SizeT size);
