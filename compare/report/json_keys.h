/* The keys of one metric in a saved comparison, for its writer and its reader. Each list ends with a NULL key. */
#ifndef COMPARE_REPORT_JSON_KEYS_H
#define COMPARE_REPORT_JSON_KEYS_H

#include <stddef.h>

struct change_key {
    const char *key;
    size_t offset; /* in struct change */
};

/* Doubles, left out when unknown. */
extern const struct change_key change_numbers[];

/* Booleans, left out when false. */
extern const struct change_key change_flags[];

#endif
