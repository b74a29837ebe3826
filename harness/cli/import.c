#include "harness/cli/command.h"

static int import(struct options *options, GError **error)
{
    return fail(error, ERROR_INPUT, "'%s' is not available yet", options->command->name);
}

const struct command import_command = {
    .name = "import",
    .summary = "Turn another tool's output into our results",
    .run = import,
};
