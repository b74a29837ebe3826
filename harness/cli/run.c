#include "harness/cli/command.h"
#include "harness/cli/comparing.h"
#include "harness/measure/measure.h"

static int run(struct options *options, GError **error)
{
    g_autoptr(side) side = options_settings(options, error) ? side_open_here(options, error) : NULL;
    if (!side)
        return EXIT_BAD_INPUT;
    measure(NULL, side, NULL, NULL);
    return report_side(options, side->results, error);
}

const struct command run_command = {
    .name = "run",
    .operands = "[COMMAND...]",
    .summary = "Measure the suite, or these commands (one string each)",
    .help = "Examples:\n"
            "  benchgrind run 'gzip -6 -c FILE' 'xz -1 -c FILE'\n"
            "  benchgrind run --shell 'sort FILE | uniq -c'\n"
            "  benchgrind run -b 'parse-*' --measure counts -o before.json\n",
    .option_sets = OPTIONS_SUITE | OPTIONS_COMMANDS | OPTIONS_MEASURE | OPTIONS_OUTPUT,
    .run = run,
};
