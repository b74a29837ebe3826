#include "harness/app/record.h"

#include "harness/app/privacy.h"
#include "harness/app/source.h"
#include "harness/measure/measure.h"
#include "harness/store/store.h"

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
static bool store_measured(const struct context *context, const struct repository *repository,
                           const struct results *results, const char *remote, GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    array_foreach (struct result *row, results->rows)
        if (row->status == STATUS_OK)
            g_ptr_array_add(rows, row);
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
    context->say("recorded %u of %u for %.*s in " NOTES_REF "%s", rows->len, results->rows->len, SHORT_COMMIT,
                 results->commit, remote ? ", and pushed" : "");
    return true;
}

bool app_record(const struct context *context, const struct record_request *request, GError **error)
{
    g_autoptr(project) project = project_open(context->suite_path, error);
    g_autofree char *head = project ? clean_head(project->repository, error) : NULL;
    g_auto(settings) settings = {0};
    if (!head || !settings_open(&settings, context, error))
        return false;
    settings.saved = true;
    g_autofree char *remote = request->push ? project_remote(project, request->remote) : NULL;
    if (request->push && !remote)
        return fail(error, ERROR_INPUT, "--push needs a remote, and there is none");
    if (!request->push && request->remote)
        return fail(error, ERROR_INPUT, "--remote needs --push");

    g_autofree char *label = g_strndup(head, SHORT_COMMIT);
    struct source source = {label, project_suite(project, head, NULL, error), .project = project, .commit = head,
                            .described = true};
    g_autoptr(side) side = side_open(source, &settings, error);
    if (!side || !side_select(side, context->globs, error) || !measure(PLAN_ALONE(side), error))
        return false;
    request->show(side->results, request->data);
    side_guard_values(side);
    return store_measured(context, project->repository, side->results, remote, error);
}
