#pragma once

#include "harness/cli/options.h"

enum exit_status { EXIT_PASS, EXIT_REGRESSED, EXIT_BAD_INPUT, EXIT_NOT_MEASURED };

struct command {
    const char *name;
    const char *operands;
    const char *summary;
    const char *help; /* follows the options in --help, and has the examples */
    unsigned option_sets;
    const char *measures; /* the default of --measure; NULL for both */

    const struct option *own_options; /* ending with a NULL name; may be NULL */

    /* Returns an exit status. If it sets @error, that decides the status instead. */
    int (*run)(struct options *options, GError **error);
};

/* All of them, in the order of --help. */
/* clang-format off */
#define COMMANDS(X) \
    X(init) X(run) X(compare) X(explain) X(gate) X(record) X(sweep) X(merge) X(history) X(bisect) X(import) X(report) \
    X(doctor)
/* clang-format on */

#define DECLARE_COMMAND(name) extern const struct command name##_command;
COMMANDS(DECLARE_COMMAND)
