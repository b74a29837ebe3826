/* Costs by function and by call edge: what Cachegrind, Callgrind and native sampling all come down to. */
#ifndef PARSERS_MODEL_PROFILE_H
#define PARSERS_MODEL_PROFILE_H

#include "parsers/model/error.h"

#include <stdint.h>

struct profile {
    char *command;
    GPtrArray *descriptions; /* char *: the text after each "desc: " */
    GPtrArray *events;       /* char *: the names of the cost columns */
    int64_t *totals;         /* one for each event */
};

typedef struct profile profile;

void profile_free(struct profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(profile, profile_free)

#endif
