/* Where reports go: stdout, and the files of -o. */
#pragma once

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
typedef char *renderer(const struct format *format, const struct report_options *view, const void *subject);
bool output_rendered(const struct output *output, renderer *render, const void *subject, GError **error);

/* Fails unless each format that was asked for is one of @names, which ends with NULL. */
bool output_check_formats(const struct output *output, const char *const *names, GError **error);

/* Whether a flame graph will be drawn, or --detail asks that a saved comparison be fit for one. */
bool output_wants_stacks(const struct output *output);

/* The metrics of --columns; NULL if it was not given. */
char **output_columns(const struct output *output);

bool output_wants_colour(void);
bool output_check_path(const char *path, GError **error);

/* Replaces a file atomically, through a link too. A NULL @path is stdout. */
bool output_write(const char *path, const char *text, GError **error);

bool output_has_format(const struct output *output, const char *name);

/* Fails if @input is one of the files to write. */
bool output_spares(const struct output *output, const char *input, GError **error);
