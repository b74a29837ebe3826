#include "harness/app/init/init.h"
#include "harness/cli/console.h"
#include "harness/cli/init_ci.h"
#include "harness/cli/requests.h"
#include "harness/process/interrupt.h"

static int init(struct options *options, GError **error)
{
    const char *path = suite_path(options);
    if (options_flag(options, "ci") && (!init_ci(options, path, error) || g_file_test(path, G_FILE_TEST_EXISTS)))
        return EXIT_PASS;
    if (options_flag(options, "ci-from") && !options_flag(options, "ci"))
        return fail(error, ERROR_INPUT, "--ci-from goes with --ci");
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, ERROR_INPUT, "%s is there already, and was left as it is", path);

    if (!output_check_path(path, error))
        return EXIT_BAD_INPUT;
    g_autofree char *folder = g_path_get_dirname(path);
    g_auto(proposal) proposal = app_init(folder);
    array_foreach (const char *remark, proposal.remarks)
        console_say("%s", remark);
    array_foreach (const char *entry, proposal.found)
        console_say("found %s", entry);
    if (!interrupt_signal() && output_write(path, proposal.suite, error))
        console_say("wrote %s; %s", path,
                    proposal.found->len ? "now try 'benchgrind compare --revs HEAD'"
                                        : "put your commands in it, then try 'benchgrind run'");
    return EXIT_PASS;
}

const struct command init_command = {
    .name = "init",
    .summary = "Find the project's benchmarks, and write " DEFAULT_SUITE,
    .help = "Examples:\n"
            "  benchgrind init\n"
            "  benchgrind init -s bench/nightly.yaml\n"
            "  benchgrind init --ci github\n",
    .own_options = (const struct option[]){{"suite", 's', "FILE", "The file to write"}, INIT_CI_OPTIONS, {0}},
    .run = init,
};
