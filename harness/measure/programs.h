/* Which code a benchmark runs: its hashes, its size, and that none of it is another side's. */
#pragma once

#include "harness/measure/trial.h"
#include "harness/simulate/certificate.h"

/*
 * Call on an open trial after its first run. Looks at what the command names, the libraries of those programs, and
 * the files in @seen, which may be NULL. Sets the row's hashes and size_bytes.
 */
bool programs_inspect(struct trial *trial, const struct certificate *seen, GError **error);
