/* The steps that every command with a verdict shares. */
#ifndef HARNESS_CLI_COMPARING_H
#define HARNESS_CLI_COMPARING_H

#include "harness/cli/sides.h"

/* Measures two sides for a verdict under options->rules. If interrupted, it succeeds with unfinished rows. */
bool measure_for_verdict(const struct options *options, struct side *old, struct side *new, GError **error);

/* Writes the reports, and returns the exit status. */
int report_verdict(const struct options *options, const struct comparison *comparison, GError **error);

/* The same for one side's results. */
int report_side(const struct options *options, const struct results *results, GError **error);

#endif
