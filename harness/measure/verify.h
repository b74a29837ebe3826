/* Checks that counts do not depend on who calls us. */
#pragma once

#include "harness/measure/trial.h"

/*
 * Counts a counted trial again, with our own environment, signals, limits and CPU changed meanwhile, so no other
 * thread may run. Returns the names of the functions whose counts moved, the largest move first, or NULL on failure.
 */
GPtrArray *trial_verify(struct trial *trial, GError **error);
