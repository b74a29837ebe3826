#include "parsers/import/import.h"
#include "harness/cli/command.h"
#include "harness/process/interrupt.h"

static int import(struct options *options, GError **error)
{
    guint names = options_flag(options, "name") ? g_strv_length(options_list(options, "name")) : 0;
    if (!options->operand_count)
        return fail(error, ERROR_INPUT, "name at least one file to import");
    if (names > 1 && names != options->operand_count)
        return fail(error, ERROR_INPUT, "give --name once for all files, or once for each");

    interrupt_release();
    g_autoptr(results) all = import_files(options->operands, options_list(options, "name"), error);
    if (!all)
        return EXIT_BAD_INPUT;
    output_results(options->output, all, error);
    return EXIT_PASS;
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE...",
    .summary = "Turn another tool's output into our results",
    .help = "Reads Cachegrind, Callgrind, perf stat, hyperfine, GHC's perf notes, and the results of\n"
            "Google Benchmark, Catch2, Go, criterion, libtest, pytest-benchmark, Vitest, tinybench and JMH.\n"
            "Files of the same command, or of the same --name, are joined into one row.\n"
            "Callgrind's parts and threads of one process are added up.\n\n"
            "Examples:\n"
            "  benchgrind import hyperfine.json -o results.json\n"
            "  benchgrind import --name parse cachegrind.out perf.csv --format json\n",
    .option_sets = OPTIONS_OUTPUT,
    .own_options =
        (const struct option[]){{"name", 'n', "NAME", "The row's name: once for all files, or once for each"}, {0}},
    .run = import,
};
