/* Takes an exact row from the settings' memory in place of counting, and gives it those that were counted. */
#pragma once

#include "harness/measure/trial.h"

/* For an open trial. Returns whether its rows were filled. Runs with a @purpose are kept apart from the usual ones. */
bool trial_recall(struct trial *trial, const char *purpose);

/* For an open trial that has just been counted. */
void trial_remember(struct trial *trial, const char *purpose);

/* The same for rows that are not the trial's own. The first is that of the whole, and has the manifest. */
GPtrArray *trial_recall_rows(struct trial *trial, const char *purpose);
void trial_remember_rows(const struct trial *trial, const GPtrArray *rows, const char *purpose);
