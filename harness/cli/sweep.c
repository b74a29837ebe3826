#include "harness/cli/command.h"

static int sweep(struct options *options, GError **error)
{
    return fail(error, ERROR_INPUT, "'%s' is not available yet", options->command->name);
}

const struct command sweep_command = {
    .name = "sweep",
    .summary = "Nightly: measure many commits, resumably",
    .run = sweep,
};
