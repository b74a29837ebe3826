/* The source lines that are kept with a culprit. */
#pragma once

#include "compare/explain/charges.h"

/* Adds the lines of @suspect that moved most, those that the change touched, and their neighbours. */
void excerpt_add(struct culprit *culprit, const struct suspect *suspect);
