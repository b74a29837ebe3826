#pragma once

#include "harness/process/mounts.h"
#include "harness/process/protocol.h"

/* Moves us to a root of our own, which shows all of the real one and FIXED_ROOT. Tells a failure in @greeting. */
bool namespace_enter(const struct mounts *mounts, struct greeting *greeting);
