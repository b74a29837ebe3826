#include "harness/app/history.h"
#include "harness/cli/reports.h"
#include "harness/cli/requests.h"

static const struct option own_options[] = {
    {"bench", 'b', "GLOB", "Only these benchmarks; repeatable"},
    {"revs", 0, "[OLD..]NEW", "The commits, OLD included (default HEAD and all before it)"},
    {"threshold", 0, "METRIC=PERCENT", "The smallest step, such as Ir=0.5% or time=10%; repeatable"},
    {"confidence", 0, "LEVEL", "Against confirming a false step in time (default 99.9%)"},
    {"fetch", 0, NULL, "First fetch the remote's notes"},
    {0},
};

static int show_history(struct options *options, GError **error)
{
    if (!history_check_output(options, error))
        return EXIT_BAD_INPUT;
    g_auto(context) context = context_of(options);
    g_autoptr(history) history =
        app_history(&context, options_text(options, "revs"), options_flag(options, "fetch"), error);
    if (history)
        history_write(options, (struct history_view){.history = history}, error);
    return EXIT_PASS;
}

const struct command history_command = {
    .name = "history",
    .summary = "Show trends and steps in recorded results",
    .help = "It follows first parents, measures nothing, and exits with 0 whatever it finds.\n"
            "The formats are table, json, markdown and html.\n\n"
            "Examples:\n"
            "  benchgrind history -b 'parse-*' --revs v1.0..\n"
            "  benchgrind history --fetch -o history.html\n",
    .option_sets = OPTIONS_OUTPUT,
    .own_options = own_options,
    .run = show_history,
};
