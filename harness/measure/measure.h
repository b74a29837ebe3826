#pragma once

#include "harness/measure/plan.h"

/*
 * Builds the sides and fills their rows; a benchmark's failure goes into its row. Fails only when interrupted, with
 * unfinished rows marked so.
 */
bool measure(const struct plan *plan, GError **error);
