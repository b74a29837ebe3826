/* The manifest of a stage's simulations, and whether an earlier one holds for this stage. */
#pragma once

#include "harness/process/stage.h"
#include "parsers/model/manifest.h"

/* In the folder of the counts. */
#define USES_FILE "uses"

/* Adds to the stage's manifest what tally wrote to @path, of a run that began at @start, in real microseconds. */
void inputs_add(struct stage *stage, const char *path, gint64 start);

/* Adds a file that the benchmark knows as @path, with the letters @uses. */
void inputs_add_file(struct stage *stage, const char *path, const char *uses);

/* Whether a run on the prepared @stage would learn just what @manifest says. */
bool inputs_hold(const struct stage *stage, const struct manifest *manifest);

/* Hashes all else that the counts of the stage depend on. */
char *inputs_key(const struct stage *stage, GTree *fingerprint);
