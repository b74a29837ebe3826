/* The paths whose lookup begins or ends a region. They never exist, and are no input of a run. */
#pragma once

#include "harness/tally/run/kernel.h"

#define BEGIN_FOLDER "/benchgrind/begin/"
#define END_FOLDER "/benchgrind/end/"

static inline Bool path_is_marker(const HChar *path)
{
    return starts_with(path, BEGIN_FOLDER) || starts_with(path, END_FOLDER);
}
