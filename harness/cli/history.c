#include "harness/cli/command.h"
#include "harness/cli/history_io.h"
#include "harness/store/store.h"

static const struct option own_options[] = {
    {"bench", 'b', "GLOB", "Only these benchmarks; repeatable"},
    {"revs", 0, "[OLD..]NEW", "The commits, OLD included (default HEAD and all before it)"},
    {"threshold", 0, "METRIC=PERCENT", "The smallest step, such as Ir=0.5% or time=10%; repeatable"},
    {"confidence", 0, "LEVEL", "Against confirming a false step in time (default 99.9%)"},
    {"fetch", 0, NULL, "First fetch the remote's notes"},
    {0},
};

static GPtrArray *chosen_commits(const struct repository *repository, const char *range, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(range ? range : "HEAD", "..", 2);
    bool bounded = ends[0] && ends[1];
    const char *newest = ends[bounded];
    g_autofree char *to = repository_resolve(repository, newest && *newest ? newest : "HEAD", error);
    g_autofree char *from = to && bounded ? repository_resolve(repository, *ends[0] ? ends[0] : "HEAD", error) : NULL;
    if (!to || (bounded && !from))
        return NULL;
    return repository_line(repository, from, to, error);
}

static bool fetch(const struct repository *repository, GError **error)
{
    g_autofree char *remote = repository_default_remote(repository);
    return remote ? store_fetch(repository, remote, error)
                  : fail(error, ERROR_INPUT, "--fetch needs a remote, and there is none");
}

static int show_history(struct options *options, GError **error)
{
    g_autoptr(repository) repository = history_check_output(options, error) ? repository_open(".", error) : NULL;
    if (!repository || (options_flag(options, "fetch") && !fetch(repository, error)))
        return EXIT_BAD_INPUT;
    g_autoptr(GPtrArray) commits = chosen_commits(repository, options_text(options, "revs"), error);
    g_autoptr(history) history = commits ? history_open(repository, commits, options, error) : NULL;
    if (!history)
        return EXIT_BAD_INPUT;
    if (!history->tracks->len && options_flag(options, "bench"))
        return fail(error, ERROR_INPUT, "no stored benchmark matches '%s'", options_text(options, "bench"));
    if (!history->tracks->len)
        return fail(error, ERROR_MEASUREMENT,
                    "none of these commits has %sstored results: 'benchgrind record' and 'benchgrind sweep' store "
                    "them, and --fetch gets those of the remote",
                    history->damaged ? "readable " : "");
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
