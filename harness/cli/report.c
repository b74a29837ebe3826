#include "harness/cli/reports.h"
#include "harness/process/interrupt.h"
#include "parsers/model/json_rows.h"
#include "parsers/model/results_json.h"
#include "parsers/model/text_file.h"

static json_t *read_saved(const char *path, GError **error)
{
    size_t length;
    g_autofree char *text = text_file_read(path, MAX_RESULT_BYTES, &length, error);
    return text ? json_parse_sparingly(path, text, length, error) : NULL;
}

static int report(struct options *options, GError **error)
{
    if (options->operand_count != 1)
        return fail(error, ERROR_INPUT, "name one file that 'run' or 'compare' wrote with -o FILE.json");
    interrupt_release();
    const char *path = options->operands[0];
    g_autoptr(json_t) root = read_saved(path, error);
    if (!root)
        return EXIT_BAD_INPUT;

    bool is_comparison = json_object_get(root, "verdict");
    g_autoptr(comparison) comparison = is_comparison ? comparison_from_json(root, error) : NULL;
    g_autoptr(results) results = is_comparison ? NULL : results_from_json(root, error);
    if (comparison)
        return report_verdict(options, comparison, error);
    if (results)
        return report_side(options, results, error);
    g_prefix_error(error, "%s: ", path);
    return EXIT_BAD_INPUT;
}

const struct command report_command = {
    .name = "report",
    .operands = "FILE",
    .summary = "Render saved results or a saved comparison",
    .help = "The exit status is that of the command that saved the file.\n\n"
            "Examples:\n"
            "  benchgrind report results.json --detail\n"
            "  benchgrind report comparison.json --format markdown\n",
    .option_sets = OPTIONS_OUTPUT,
    .run = report,
};
