/* Names of regions, and misuse of benchgrind.h, in the same words for tally and for native runs. */
#pragma once

#include "parsers/model/error.h"

/* Spells each byte that is not UTF-8 as \xNN, so that two names stay two in a results file. */
char *region_name(const char *bytes);

/* Sets @error for the fault of that @kind, such as "unended", and returns false. */
bool region_fail(GError **error, const char *kind, const char *region);
