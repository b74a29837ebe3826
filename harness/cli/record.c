#include "harness/cli/command.h"
#include "harness/cli/comparing.h"
#include "harness/cli/console.h"
#include "harness/cli/project.h"
#include "harness/measure/measure.h"
#include "harness/store/store.h"
#include "harness/store/toolchain.h"

static const struct option own_options[] = {
    {"push", 0, NULL, "Also push the notes; a failed push fails the command"},
    {"remote", 0, "NAME", "Where to push (default origin)"},
    {0},
};

static char *clean_head(const struct repository *repository, GError **error)
{
    enum changes changes;
    if (!repository_changes(repository, &changes, error))
        return NULL;
    if (changes != CHANGES_TRACKED)
        return repository_resolve(repository, "HEAD", error);
    fail(error, ERROR_INPUT, "the work tree is dirty, and results belong to a commit: commit or stash the changes");
    return NULL;
}

/* A failure is no baseline, so only the rows that were measured are kept. */
static bool store_measured(const struct repository *repository, const struct results *results, const char *remote,
                           GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < results->rows->len; i++)
        if (((struct result *)results->rows->pdata[i])->status == STATUS_OK)
            g_ptr_array_add(rows, results->rows->pdata[i]);
    if (!rows->len)
        return fail(error, ERROR_MEASUREMENT, "nothing was measured, so nothing is recorded");

    struct results measured = *results;
    measured.rows = rows;
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    g_ptr_array_add(list, &measured);
    if (!store_add(repository, list, error))
        return false;
    if (remote && !store_push(repository, remote, error)) {
        g_prefix_error(error, "the results are stored in this clone, but the push failed: ");
        return false;
    }
    console_say("recorded %u of %u for %.*s in " NOTES_REF "%s", rows->len, results->rows->len, SHORT_COMMIT,
                results->commit, remote ? ", and pushed" : "");
    return true;
}

static int record(struct options *options, GError **error)
{
    g_autoptr(project) project = project_open(options, error);
    g_autofree char *head = project ? clean_head(project->repository, error) : NULL;
    if (!head || !options_settings(options, error))
        return EXIT_BAD_INPUT;
    options->settings.saved = true;
    bool push = options_flag(options, "push");
    g_autofree char *remote = push ? project_remote(project) : NULL;
    if (push ? !remote : options_flag(options, "remote"))
        return fail(error, ERROR_INPUT, push ? "--push needs a remote, and there is none" : "--remote needs --push");

    g_autofree char *label = g_strndup(head, SHORT_COMMIT);
    g_autoptr(side) side = project_side(project, label, head, project_suite(project, head, NULL, error), error);
    if (!side || !side_select(side, options_list(options, "bench"), error) || !measure(PLAN_ALONE(side), error))
        return EXIT_NOT_MEASURED;
    toolchain_describe(project->repository, project->folder, side_build_command(side), side->results->build);

    /* Results that cannot be stored are still shown, and the other way round. */
    g_autoptr(GError) unreported = NULL;
    int status = report_side(options, side->results, &unreported);
    if (store_measured(project->repository, side->results, remote, error) && unreported)
        g_propagate_error(error, g_steal_pointer(&unreported));
    return status;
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
