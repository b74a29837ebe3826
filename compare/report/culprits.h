/* The functions and lines that account for a change, as plain and harmless text. */
#pragma once

#include "compare/verdict/culprit.h"

#define TOUCHED_MARK "*"

/* Appends nothing if there are no @culprits. */
void culprits_append(GString *out, const GPtrArray *culprits);

/* "+1,200", "+1.500 MiB" or "-3.000 ms" */
char *culprit_rise_text(const struct culprit *culprit, const double cost[OLD_AND_NEW]);

/* "+4.1%", "12x" or "new" */
char *culprit_relative_text(const struct culprit *culprit);

/* "inlined", "10 -> 20 calls" or "10 calls"; NULL if nothing is known. */
char *culprit_calls_text(const struct culprit *culprit);
