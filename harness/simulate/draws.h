/*
 * The part of a draw that lies outside tally: where the stack is, and when a runtime's collector
 * runs. Draw 0 is the usual run. Both sides get the same draws.
 */
#pragma once

#include "harness/simulate/engine.h"

/* Puts what draws have runtimes load into the private folder. */
bool draws_prepare(const struct stage *stage, GError **error);

/* @private is that folder as the run sees it. */
void draw_vary_environment(GTree *variables, const struct request *request, const char *private);
