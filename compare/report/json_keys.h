/* The keys of one metric in a saved comparison, for its writer and its reader. Each list ends with a NULL key. */
#pragma once

#include <stddef.h>

struct change_key {
    const char *key;
    size_t offset; /* in struct change */
};

/* Doubles, left out when unknown. */
extern const struct change_key change_numbers[];

/* Booleans, left out when false. */
extern const struct change_key change_flags[];
