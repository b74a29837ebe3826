/*
 * Finds the world that a benchmark can be simulated in: pinned if it can be, and the real one if it must be. Whatever
 * touches the real files waits until all sealed runs are over, since they start from those files, and then runs alone.
 */
#pragma once

#include "harness/measure/trial.h"

/* Simulates an open trial as @request says, as often as it likes. */
typedef bool simulating(struct trial *trial, const struct request *request, void *data, GError **error);

/*
 * Calls @simulate, and again in a more real world if that may help. Returns false if the trial has failed or cannot be
 * counted, or if it has to wait for trials_each() to call it again.
 */
bool trial_simulate(struct trial *trial, struct request request, simulating *simulate, void *data);

/* Like parallel_each(), for items that each have a trial; @work is called again for those that had to wait. */
void trials_each(GPtrArray *items, struct trial *(*trial_of)(void *item), unsigned jobs,
                 void (*work)(void *item, int cpu, void *data), void *data);

/* Starts @trial afresh, and returns true, if @other needed a more real world: counts from two worlds do not compare. */
bool trial_follow_world(struct trial *trial, const struct trial *other);
