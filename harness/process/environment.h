/* The variables that benchmarks and builds get. */
#pragma once

#include "harness/process/checkout.h"
#include "parsers/model/fields.h"

/* The caller's PATH and LD_LIBRARY_PATH, then @extra, all remapped to the checkout as it is shown. */
GTree *environment_passed(const struct checkout *checkout, GTree *extra);

/* The fixed variables, then @passed, then the benchmark's @own. HOME and TMPDIR lie in @private. */
GTree *environment_of_benchmark(const struct checkout *checkout, GTree *passed, GTree *own, const char *private,
                                const char *directory);

/* All the caller's variables and then @extra, which may be NULL, for a build that sees the checkout at @root. */
GTree *environment_of_build(const struct checkout *checkout, GTree *extra, const char *root, const char *directory);

/* A digest of all that such a build is given. @command may be NULL. */
char *environment_describe_build(const char *command, GTree *extra);

/* Sorted NAME=VALUE strings. */
char **environment_to_strings(GTree *variables);

#define PADDING_VARIABLE "BENCHGRIND_PADDING"

/* A value for that variable, which moves the stack by @share of a page. */
char *environment_padding(double share);
