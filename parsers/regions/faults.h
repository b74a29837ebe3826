/* Misuse of benchgrind.h, which tally and native runs both report. */
#ifndef PARSERS_REGIONS_FAULTS_H
#define PARSERS_REGIONS_FAULTS_H

#include "parsers/model/error.h"

/* Sets @error for the fault of that @kind, such as "unended", and returns false. */
bool region_fail(GError **error, const char *kind, const char *region);

#endif
