#pragma once

#include "harness/simulate/engine.h"

/*
 * Runs the benchmark under Valgrind, and once more if that was the first run to leave Python's bytecode behind.
 * Returns a struct profile for each process, and their sum is right.
 * Fails with ERROR_NOT_COUNTED if the engine is at fault, with ERROR_LEAVES_SEAL, and like stage_run() if the benchmark
 * is.
 */
GPtrArray *simulation_run(struct stage *stage, const struct request *request, GError **error);

#define FIRST_RUN_ONLY "its first run does work that later runs find done; have 'prepare:' remove what a run leaves"

/* One profile for the whole run. */
struct profile *simulation_sum(GPtrArray *profiles, GError **error);
