#include "parsers/import/import.h"
#include "harness/cli/command.h"
#include "harness/process/interrupt.h"

/* One name serves every file; otherwise there is one for each. */
static bool name_part(const struct options *options, guint index, struct results *part, GError **error)
{
    char **names = options_list(options, "name");
    if (!names)
        return true;
    if (part->rows->len != 1)
        return fail(error, ERROR_INPUT, "--name is for files with one benchmark, and this has %u", part->rows->len);
    import_rename(part->rows->pdata[0], names[names[1] ? index : 0]);
    return true;
}

static int import(struct options *options, GError **error)
{
    guint names = options_flag(options, "name") ? g_strv_length(options_list(options, "name")) : 0;
    if (!options->operand_count)
        return fail(error, ERROR_INPUT, "name at least one file to import");
    if (names > 1 && names != options->operand_count)
        return fail(error, ERROR_INPUT, "give --name once for all files, or once for each");

    interrupt_release();
    g_autoptr(results) all = results_new();
    for (guint i = 0; i < options->operand_count; i++) {
        g_autoptr(results) part = import_file(options->operands[i], error);
        if (!part)
            return EXIT_BAD_INPUT;
        if (!name_part(options, i, part, error) || !import_join(all, part, error)) {
            g_prefix_error(error, "%s: ", options->operands[i]);
            return EXIT_BAD_INPUT;
        }
    }
    output_results(options->output, all, error);
    return EXIT_PASS;
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE...",
    .summary = "Turn another tool's output into our results",
    .help = "Reads Cachegrind, Callgrind, perf stat, hyperfine, Google Benchmark and GHC's perf notes.\n"
            "Files of the same command, or of the same --name, are joined into one row.\n\n"
            "Examples:\n"
            "  benchgrind import hyperfine.json -o results.json\n"
            "  benchgrind import --name parse cachegrind.out perf.csv --format json\n",
    .option_sets = OPTIONS_OUTPUT,
    .own_options =
        (const struct option[]){{"name", 'n', "NAME", "The row's name: once for all files, or once for each"}, {0}},
    .run = import,
};
