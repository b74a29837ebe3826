/* The executor's simulation of a trial that is one case of a framework. */
#pragma once

#include "harness/measure/trial.h"

/*
 * The run's one row has the counts of the timed code. A run for a profile is of the whole program, with the timed code
 * as the first TIMED_REGION. Either way the row's divisor is the number of iterations.
 */
struct count_run *case_simulate(struct trial *trial, const struct request *request, GError **error);

/* Takes over @key, that of the stage, and returns that of the case. */
char *case_key(const struct trial *trial, char *key);
