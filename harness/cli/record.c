#include "harness/cli/command.h"

static int record(struct options *options, GError **error)
{
    return fail(error, ERROR_INPUT, "'%s' is not available yet", options->command->name);
}

const struct command record_command = {
    .name = "record",
    .summary = "Store this commit's results in git notes",
    .run = record,
};
