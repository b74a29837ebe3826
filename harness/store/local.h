/* Exact rows in this machine's cache, by their key. Any number of commands may use it at once. */
#pragma once

#include "harness/measure/settings.h"

extern const struct memory local_memory;
