/* Takes an exact row from the settings' memory in place of counting, and gives it those that were counted. */
#pragma once

#include "harness/measure/trial.h"

/* For an open trial. Returns whether its rows were filled. */
bool trial_recall(struct trial *trial);

/* For an open trial that has just been counted. */
void trial_remember(struct trial *trial);
