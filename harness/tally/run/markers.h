/* The paths whose lookup begins or ends a region. They never exist, and are no input of a run. */
#pragma once

#include "harness/process/mounts.h"
#include "harness/tally/run/kernel.h"

static inline Bool path_is_marker(const HChar *path)
{
    return starts_with(path, BEGIN_FOLDER) || starts_with(path, END_FOLDER);
}
