/* Simulations side by side, for benchmarks that may turn out to write the same file. */
#ifndef HARNESS_MEASURE_NEIGHBOURS_H
#define HARNESS_MEASURE_NEIGHBOURS_H

#include "harness/measure/trial.h"

/*
 * Like parallel_each(), for items that each have a trial, which is not open. Trials that wrote a common file are then
 * started afresh, and their items are worked on again, one at a time, as they are in all later calls.
 */
void neighbours_each(GPtrArray *items, struct trial *(*trial_of)(void *item), unsigned jobs,
                     void (*work)(void *item, int cpu, void *data), void *data);

#endif
