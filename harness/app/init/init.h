/* A first suite for a project. */
#pragma once

#include "parsers/model/error.h"

struct proposal {
    char *suite;        /* its text */
    GPtrArray *found;   /* char *: "FRAMEWORK: COMMAND" for each entry. With none, the suite has an example */
    GPtrArray *remarks; /* char *: on benchmarks that were seen and are not in it */
};

/* Looks through the sources under @folder. A CMake project with benchmarks is configured, in a temporary folder. */
struct proposal app_init(const char *folder);
void proposal_clear(struct proposal *proposal);
DEFINE_AUTO(proposal)
