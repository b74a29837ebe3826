#include "harness/cli/command.h"

static int bisect(struct options *options, GError **error)
{
    return fail(error, ERROR_INPUT, "'%s' is not available yet", options->command->name);
}

const struct command bisect_command = {
    .name = "bisect",
    .summary = "Find the commit that made a benchmark slower",
    .run = bisect,
};
