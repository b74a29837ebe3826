#include "harness/app/record.h"
#include "harness/cli/reports.h"
#include "harness/cli/requests.h"

static const struct option own_options[] = {
    {"push", 0, NULL, "Also push the notes; a failed push fails the command"},
    {"remote", 0, "NAME", "Where to push (default origin)"},
    {0},
};

struct showing {
    const struct options *options;
    int status;
    GError *failure; /* results that cannot be shown are still stored */
};

static void show(const struct results *results, void *data)
{
    struct showing *showing = data;
    showing->status = report_side(showing->options, results, &showing->failure);
}

static int record(struct options *options, GError **error)
{
    g_auto(context) context = context_of(options);
    struct showing showing = {.options = options};
    struct record_request request = {options_flag(options, "push"), options_text(options, "remote"), show, &showing};
    if (app_record(&context, &request, error))
        check_refusal(showing.failure, error);
    g_clear_error(&showing.failure);
    return showing.status;
}

const struct command record_command = {
    .name = "record",
    .summary = "Store this commit's results in git notes",
    .help = "HEAD is built in a temporary checkout, so untracked files play no part.\n\n"
            "Examples:\n"
            "  benchgrind record --push\n"
            "  benchgrind record --measure both -b 'parse-*'\n",
    .option_sets = OPTIONS_SUITE | OPTIONS_MEASURE | OPTIONS_OUTPUT,
    .measures = "counts",
    .own_options = own_options,
    .run = record,
};
