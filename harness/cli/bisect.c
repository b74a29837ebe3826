#include "harness/app/bisect/bisect.h"
#include "harness/cli/requests.h"

static const struct option own_options[] = {
    {"variant", 0, "NAME", "Build as this variant of the suite"},
    {"threshold", 0, "METRIC=PERCENT", "The smallest change, such as Ir=0.5% or time=10%; repeatable"},
    {"confidence", 0, "LEVEL", "Against a false alarm in time (default 99.9%)"},
    {0},
};

static char *render(const struct format *format, const struct report_options *view G_GNUC_UNUSED, const void *bisection)
{
    return g_str_equal(format_name(format), "json") ? bisection_render_json(bisection)
                                                    : bisection_render_text(bisection);
}

static void show(const struct bisection *bisection, const void *output, GError **error)
{
    output_rendered(output, render, bisection, error);
}

static int bisect(struct options *options, GError **error)
{
    if (options->operand_count != 2)
        return fail(error, ERROR_INPUT, "name two revisions: GOOD, from before the change, and BAD");
    if (!output_check_formats(options->output, WORDS("table", "json"), error))
        return EXIT_BAD_INPUT;
    g_auto(context) context = context_of(options);
    struct bisect_request request = {options->operands[0], options->operands[1], options_text(options, "variant"), show,
                                     options->output};
    return app_bisect(&context, &request, error) ? EXIT_PASS : EXIT_NOT_MEASURED;
}

const struct command bisect_command = {
    .name = "bisect",
    .operands = "GOOD BAD",
    .summary = "Find the commit that changed a benchmark",
    .help = "It searches on counts, and on time if no count rose. It exits with 0 if it can name a commit.\n"
            "The formats are table and json.\n\n"
            "Examples:\n"
            "  benchgrind bisect v1.0 HEAD -b parse\n"
            "  benchgrind bisect v1.0 HEAD --measure time --format json\n",
    .option_sets = OPTIONS_SUITE | OPTIONS_MEASURE | OPTIONS_OUTPUT,
    .own_options = own_options,
    .run = bisect,
};
