/* Counts an exact benchmark under further draws, whose values go into the counts of its rows. */
#pragma once

#include "harness/measure/trial.h"

/* Sets how many draws both trials are to have, by what @stopping asks for any of their rows. @old may be NULL. */
void trials_plan_draws(struct trial *old, struct trial *new, const struct stopping_rule *stopping);

bool trial_needs_draws(const struct trial *trial);

/* Takes the draws that an open trial lacks, on one CPU. One that fails ends them, and the rows say why. */
void trial_redraw(struct trial *trial, int cpu);

/* Takes all the draws that @stopping asks for, of two sides that are counted, and changes nothing else in them. */
void sides_redraw(const struct side *old, const struct side *new, const struct stopping_rule *stopping);
