#include "harness/app/compare.h"
#include "harness/cli/console.h"
#include "harness/cli/reports.h"
#include "harness/cli/requests.h"

static int compare(struct options *options, GError **error)
{
    struct sides_request sides;
    if (!read_sides(options, &sides, error))
        return EXIT_BAD_INPUT;
    g_auto(context) context = context_of(options);
    context.show_early = console_is_terminal() ? console_show_early : NULL;
    g_autoptr(comparison) comparison = app_compare(&context, &sides, options_list(options, "allow-different"), error);
    return comparison ? report_verdict(options, comparison, error) : EXIT_NOT_MEASURED;
}

const struct command compare_command = {
    .name = "compare",
    .operands = "SIDES",
    .summary = "Compare two builds on counts and on time, with a verdict",
    .help = SIDES_HELP "Examples:\n"
                       "  benchgrind compare --commands 'gzip -6 -c FILE' 'gzip -9 -c FILE' 'xz -c FILE'\n"
                       "  benchgrind compare --revs main --threshold Ir=2% --threshold time=10%\n"
                       "  benchgrind compare --dirs ../old . --measure counts -o report.md\n"
                       "  benchgrind compare before.json after.json --detail\n",
    .option_sets =
        OPTIONS_SIDES | OPTIONS_SUITE | OPTIONS_COMMANDS | OPTIONS_MEASURE | OPTIONS_VERDICT | OPTIONS_OUTPUT,
    .run = compare,
};
