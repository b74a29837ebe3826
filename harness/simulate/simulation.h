#ifndef HARNESS_SIMULATE_SIMULATION_H
#define HARNESS_SIMULATE_SIMULATION_H

#include "harness/simulate/engine.h"

/*
 * Runs the benchmark once under Valgrind. Returns a struct profile for each process, and their sum is right.
 * Fails with ERROR_NOT_COUNTED if the engine is at fault, and like stage_run() if the benchmark is.
 */
GPtrArray *simulation_run(struct stage *stage, const struct request *request, GError **error);

/* One profile for the whole run. */
struct profile *simulation_sum(GPtrArray *profiles, GError **error);

#endif
