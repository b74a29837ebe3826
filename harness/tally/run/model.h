/* The machine and the user that the program sees. */
#pragma once

#include "harness/tally/run/run.h"

#define HOST_NAME "localhost"
#define KERNEL_RELEASE "5.15.0"
#define MEMORY_KILOBYTES 8388608
#define RESIDENT_KILOBYTES 65536

/* Also the group's id, and the owner of every file. */
#define USER_ID 1000
#define USER_NAME "benchgrind"

static inline ULong model_cpu_mask(void)
{
    return ~0ULL >> (64 - pin_options.cpus);
}
