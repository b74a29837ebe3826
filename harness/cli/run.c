#include "harness/cli/command.h"
#include "harness/cli/comparing.h"
#include "harness/cli/console.h"
#include "harness/measure/measure.h"
#include "harness/measure/verify.h"
#include "harness/process/interrupt.h"

#define FUNCTIONS_NAMED 5

/* False if the counts moved although nothing had said that they vary. */
static bool verify(struct trial *trial)
{
    struct result *row = trial->result;
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) moved = trial_verify(trial, &problem);
    if (!moved) {
        trial_fail(trial, problem);
        return false;
    }
    if (!moved->len) {
        console_say("%s: the same counts under a changed caller", row->name);
        return true;
    }

    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(moved->len, FUNCTIONS_NAMED); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", (char *)moved->pdata[i]);
    if (moved->len > FUNCTIONS_NAMED)
        g_string_append_printf(names, " and %u more", moved->len - FUNCTIONS_NAMED);
    console_say("%s: under a changed caller, counts moved in %s", row->name, names->str);
    if (row->stability == STABILITY_VARIES)
        return true;
    result_add_cause(row, "differed under a changed caller");
    return false;
}

static int run(struct options *options, GError **error)
{
    g_autoptr(side) side = options_settings(options, error) ? side_open_here(options, error) : NULL;
    if (!side)
        return EXIT_BAD_INPUT;
    bool verifies = options_flag(options, "verify"), steady = true;
    if (verifies && !options->settings.simulator)
        return fail(error, ERROR_INPUT, "--verify checks counts, so it does not go with --measure time");

    options->settings.saved = output_has_format(options->output, "json");
    measure(PLAN_ALONE(side), NULL);
    for (guint i = 0; verifies && i < side->trials->len && !interrupt_signal(); i++) {
        struct trial *trial = side->trials->pdata[i];
        console_progress("Verifying", trial->benchmark->name, i, side->trials->len);
        if (trial->result->count_runs)
            steady &= verify(trial);
    }
    int status = report_side(options, side->results, error);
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
