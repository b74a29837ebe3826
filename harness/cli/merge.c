#include "harness/cli/command.h"

static int merge(struct options *options, GError **error)
{
    return fail(error, ERROR_INPUT, "'%s' is not available yet", options->command->name);
}

const struct command merge_command = {
    .name = "merge",
    .summary = "Join the shards of a sweep",
    .run = merge,
};
