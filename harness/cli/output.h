/* Where reports go: stdout, and the files of -o. */
#ifndef HARNESS_CLI_OUTPUT_H
#define HARNESS_CLI_OUTPUT_H

#include "compare/report/report.h"

struct options;
struct output;

/* Checks formats and folders now, so that a typing error does not cost a long measurement. */
struct output *output_new(const struct options *options, GError **error);
void output_free(struct output *output);

/* Each writes everywhere it can, and then reports the first failure. */
bool output_results(const struct output *output, const struct results *results, GError **error);
bool output_comparison(const struct output *output, const struct comparison *comparison, GError **error);

/* For commands with reports of their own. */
bool output_wants_colour(void);
bool output_check_path(const char *path, GError **error);

/* Replaces a file atomically, through a link too. A NULL @path is stdout. */
bool output_write(const char *path, const char *text, GError **error);

#endif
