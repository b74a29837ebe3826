/* The executor's native runs of a trial that is one case of a framework. The framework's own report has the times. */
#pragma once

#include "harness/measure/trial.h"

/* Gives the open trial's stage the command that times its case alone, which is what it has between our own runs. */
bool case_stage_natively(struct trial *trial, GError **error);

/* Call it once the counts are in. The partner takes the divisor of @trial, so that their samples compare. */
void case_begin_timing(struct trial *trial);

/* With @events nothing runs, since counters would cover the whole program. */
bool case_run(struct trial *trial, char **events, GError **error);

void case_add_samples(const struct trial *trial, struct result *row, const struct batch *origin);

/* Has @run run the stage's command in its own way, and then gives the trial its last_time. */
bool case_observe(struct trial *trial, bool (*run)(void *data, GError **error), void *data, GError **error);
