#pragma once

#include "harness/app/sides.h"

/* Files are results, ours or another tool's. @allowed are fields of their fingerprints that may differ; may be NULL. */
struct comparison *app_compare(const struct context *context, const struct sides_request *request, char **allowed,
                               GError **error);

/* Measures two sides until @rules can decide. If interrupted, it succeeds with unfinished rows. */
bool measure_for_verdict(const struct rules *rules, struct side *old, struct side *new, GError **error);
