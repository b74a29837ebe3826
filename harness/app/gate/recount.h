/* Nothing stored shows how an origin was built. So before drift fails a change, the origin is built here as well. */
#pragma once

#include "harness/app/source.h"

/*
 * Replaces each of rules.drift_origins by which @head would fail against @base with counts of its commit as it builds
 * now, under the draws that tell drift from luck. One that no longer builds or runs stays. Adds what was done (char *)
 * to @remarks.
 */
void origins_recount(const struct project *project, const struct results *base, const struct side *head,
                     const struct rules *rules, GPtrArray *remarks);
