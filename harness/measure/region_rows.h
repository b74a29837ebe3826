/* The rows of the regions that a benchmark marks with benchgrind.h. They are known only once it has run. */
#pragma once

#include "harness/measure/trial.h"

/* Finds or adds the row. */
struct result *trial_region_row(struct trial *trial, const char *region);

/* Moves the samples of @timed, from regions_read_native(), to the trial's rows. Each should have @runs of them. */
void trial_take_region_samples(struct trial *trial, GPtrArray *timed, unsigned runs);

/* Whether @test holds for the two trials' own rows or for any region that both have. */
bool trials_any_row(const struct trial *old, const struct trial *new,
                    bool (*test)(const struct result *old, const struct result *new, const void *data),
                    const void *data);

/* Gives @new a failed row for each region of @old that it no longer reaches although its program still names it. */
void trials_check_regions(const struct trial *old, struct trial *new);

/* Passes each benchmark's fate on to its regions, and puts their rows after its own. */
void side_settle_regions(struct side *side);
