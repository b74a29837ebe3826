/* From the command line to what is measured. Every command that takes two sides resolves them here. */
#ifndef HARNESS_CLI_SIDES_H
#define HARNESS_CLI_SIDES_H

#include "harness/cli/options.h"
#include "harness/measure/side.h"

#define SIDES_HELP                                                                                                     \
    "SIDES is one of:\n"                                                                                               \
    "  OLD_FILE NEW_FILE\n"                                                                                            \
    "  --commands 'OLD' 'NEW'\n"                                                                                       \
    "  --dirs OLD NEW\n"                                                                                               \
    "  --revs OLD [NEW]\n\n"

/* Either two sides with their trials, neither built nor measured yet, or two files. */
struct sides {
    struct side *old, *new;
    const char *old_file, *new_file;
    char *caveat; /* for the report, or NULL */
};

typedef struct sides sides;

/* Calls options_settings(), unless the sides are files. */
struct sides *sides_open(struct options *options, GError **error);
void sides_free(struct sides *sides);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sides, sides_free)

/* The operands as commands or, without any, the suite where it lies. Needs options_settings(). */
struct side *side_open_here(struct options *options, GError **error);

/* The path that --suite gives, or the default. */
const char *suite_path(const struct options *options);

/* Like suite_read(), with advice if there is no such file. */
struct suite *load_suite(const char *path, GError **error);

/* A result file, ours or another tool's, with only the rows that --bench selects. */
struct results *results_open(const struct options *options, const char *path, GError **error);

#endif
