/* Timed native runs of open trials. Nothing else of ours may run meanwhile. */
#pragma once

#include "harness/measure/trial.h"

struct timing {
    const char *machine; /* its id */
    const struct stopping_rule *stopping;
    unsigned position, total; /* among the benchmarks, for progress */
};

bool trial_needs_samples(const struct trial *trial);

/* Takes pairs, back to back in random order, until the stopping rule is sure or the budget is spent. */
void time_pair(struct trial *old, struct trial *new, const struct timing *timing);

void time_alone(struct trial *trial, const struct timing *timing);
