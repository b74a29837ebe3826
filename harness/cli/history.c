#include "harness/cli/command.h"

static int history(struct options *options, GError **error)
{
    return fail(error, ERROR_INPUT, "'%s' is not available yet", options->command->name);
}

const struct command history_command = {
    .name = "history",
    .summary = "Show trends and steps in recorded results",
    .run = history,
};
