#include "harness/app/gate/gate.h"
#include "harness/cli/console.h"
#include "harness/cli/reports.h"
#include "harness/cli/requests.h"
#include "parsers/suite/command_line.h"

#include <string.h>

static const struct option own_options[] = {
    {"base", 0, "REV", "Use the merge base with this (default: the target or default branch)"},
    {"remote", 0, "NAME", "Where the default branch and the notes are (default origin)"},
    {"no-fetch", 0, NULL, "Use only the notes that this clone has"},
    {0},
};

/* They do not change the verdict, so the command that reproduces it goes without them. */
static const char *const incidental_options[] = {"base",   "remote",  "no-fetch", "format", "output",
                                                 "detail", "columns", "jobs",     "pin",    NULL};

/* A variable's value may be a secret, so only its name is repeated. */
static char *repeat_options(const struct options *options)
{
    GString *command = g_string_new(NULL);
    g_autoptr(GPtrArray) known = options_of_command(options->command);
    array_foreach (const struct option *option, known) {
        if (!options_flag(options, option->name) || g_strv_contains(incidental_options, option->name))
            continue;
        if (!option->value)
            g_string_append_printf(command, " --%s", option->name);
        for (char **value = options_list(options, option->name); value && *value; value++) {
            g_autofree char *shown = g_strndup(*value, strcspn(*value, strcmp(option->name, "env") ? "" : "="));
            g_autofree char *word = command_join((char *[]){shown, NULL});
            g_string_append_printf(command, " --%s %s", option->name, word);
        }
    }
    return g_string_free(command, FALSE);
}

static int run_gate(struct options *options, GError **error)
{
    g_auto(context) context = context_of(options);
    context.show_early = console_is_terminal() ? console_show_early : NULL;
    g_autofree char *repetition = repeat_options(options);
    struct gate_request request = {options_text(options, "base"), options_text(options, "remote"),
                                   .fetch = !options_flag(options, "no-fetch"), .repetition = repetition};
    g_autoptr(comparison) comparison = app_gate(&context, &request, error);
    return comparison ? report_verdict(options, comparison, error) : EXIT_NOT_MEASURED;
}

const struct command gate_command = {
    .name = "gate",
    .summary = "For CI: compare this checkout with its merge base",
    .help = "An intended change is accepted by a line in a commit message:\n"
            "  Benchmark-Accept: GLOB [METRIC] [+N%]\n\n"
            "Examples:\n"
            "  benchgrind gate\n"
            "  benchgrind gate --base origin/release -o gate.json -o gate.md\n"
            "  benchgrind gate --measure both --threshold time=10%\n",
    .option_sets = OPTIONS_SUITE | OPTIONS_MEASURE | OPTIONS_VERDICT | OPTIONS_OUTPUT,
    .measures = "counts",
    .own_options = own_options,
    .run = run_gate,
};
