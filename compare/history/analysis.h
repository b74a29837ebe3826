/* From points to steps, drifts and ruptures. */
#pragma once

#include "compare/history/history.h"

/* For a history that was filled newest first. Takes over @paired, and the struct step items in it. */
void history_analyse(struct history *history, GPtrArray *paired);

/* Adds a struct step to @steps for each exact step in @trend, and sets its drift. */
void counts_find_steps(const struct track *track, struct trend *trend, GPtrArray *steps);

/* Records where the row's first count goes from one basis to another for good. */
void counts_find_ruptures(const struct history *history, struct track *track);

/* Sorts @steps, which are all of one row, and leaves one for each change. */
void steps_reduce(GPtrArray *steps);
