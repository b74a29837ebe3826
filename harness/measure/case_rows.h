/* The rows of a framework's benchmarks. They are known only once a side is built. */
#pragma once

#include "harness/measure/trial.h"

/*
 * Puts a trial for each selected case in the place of each trial that has a framework, on sides that are built. One
 * whose cases cannot be found stays, and fails. @old may be NULL.
 */
void sides_discover(struct side *old, struct side *new);

/* Starts @trial afresh if that can bring its iterations down to those of @other. Both may be NULL. */
void trial_follow_iterations(struct trial *trial, const struct trial *other);
