/* Simulates a benchmark as often as it takes to know its counts and how steady they are. */
#ifndef HARNESS_MEASURE_COUNTING_H
#define HARNESS_MEASURE_COUNTING_H

#include "harness/measure/trial.h"

/* Counts an open trial on one CPU. Called again, it repeats the count until counts_confirmed(). */
void trial_count(struct trial *trial, int cpu);

bool trial_needs_counts(const struct trial *trial);

/* Whether more runs would add nothing, even when the counts are about to decide a verdict. */
bool counts_confirmed(const struct trial *trial);

#endif
