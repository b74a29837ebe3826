/* Stored counts as a cache: they stand in for the base only where measuring it could not change the verdict. */
#pragma once

#include "compare/verdict/comparison.h"
#include "parsers/model/suite.h"

struct baseline_request {
    const struct suite *suite;  /* the base's */
    GTree *build;               /* the base's; see toolchain_describe() */
    const struct results *head; /* already counted */
    char **globs;
    const struct rules *rules;
};

/*
 * Makes the base's side of the comparison out of @entries (struct results), taking rows from them. Otherwise returns
 * NULL, and in *@reason why the base has to be measured.
 */
struct results *baseline_from_stored(GPtrArray *entries, const struct baseline_request *request, char **reason);
