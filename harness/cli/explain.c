#include "harness/cli/command.h"

static int explain(struct options *options, GError **error)
{
    return fail(error, ERROR_INPUT, "'%s' is not available yet", options->command->name);
}

const struct command explain_command = {
    .name = "explain",
    .summary = "Show which functions moved, and their exact call counts",
    .run = explain,
};
