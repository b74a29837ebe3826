#include "harness/cli/command.h"

static int gate(struct options *options, GError **error)
{
    return fail(error, ERROR_INPUT, "'%s' is not available yet", options->command->name);
}

const struct command gate_command = {
    .name = "gate",
    .summary = "For CI: compare this checkout with its merge base",
    .run = gate,
};
