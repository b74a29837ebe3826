/* Simulates a benchmark as often as it takes to know its counts and how steady they are. */
#pragma once

#include "harness/measure/trial.h"

/* Counts an open trial on one CPU. Called again, it repeats the count until counts_confirmed(), or a few times more. */
void trial_count(struct trial *trial, int cpu);

bool trial_needs_counts(const struct trial *trial);

/* Whether there are as many runs as any verdict on counts that moved needs. */
bool counts_confirmed(const struct trial *trial);

/* Whether counts that vary have used up the usual budget of runs and time, or with @overtime that too. */
bool counts_budget_spent(const struct trial *trial, bool overtime);
