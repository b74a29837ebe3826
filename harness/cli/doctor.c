#include "harness/cli/command.h"

static int doctor(struct options *options, GError **error)
{
    return fail(error, ERROR_INPUT, "'%s' is not available yet", options->command->name);
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Show what this machine can measure, and how to mend what it cannot",
    .run = doctor,
};
