/* Which code a benchmark runs: its hashes, its size, and that none of it is another side's. */
#pragma once

#include "harness/measure/trial.h"

/* Call on an open trial after its first run, or once its row is reused. Gives the row its manifest and size_bytes. */
bool programs_inspect(struct trial *trial, GError **error);

/* Sets the row's hashes from its manifest, which later runs may have added to. */
void programs_identify(const struct trial *trial);
