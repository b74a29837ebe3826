#include "harness/app/run.h"
#include "harness/cli/console.h"
#include "harness/cli/reports.h"
#include "harness/cli/requests.h"

static int run(struct options *options, GError **error)
{
    g_auto(context) context = context_of(options);
    context.show_early = console_is_terminal() ? console_show_early : NULL;
    struct run_request request = {operands_of(options), .verify = options_flag(options, "verify"),
                                  .saved = output_has_format(options->output, "json")};
    bool steady = true;
    g_autoptr(results) results = app_run(&context, &request, &steady, error);
    int status = results ? report_side(options, results, error) : EXIT_BAD_INPUT;
    return steady ? status : EXIT_NOT_MEASURED;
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
    .own_options =
        (const struct option[]){{"verify", 0, NULL, "Count again under a changed caller, and name what moved"}, {0}},
    .run = run,
};
