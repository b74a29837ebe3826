#include "harness/app/history.h"

#include "compare/history/collector.h"
#include "harness/git/web.h"
#include "harness/store/store.h"

static bool describe_revisions(struct history *history, const struct repository *repository, GError **error)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    for (guint i = 0; i < history->revisions->len; i++)
        g_string_append_c(g_string_append(ids, history_revision(history, i)->id), '\n');
    struct git_call call = {
        .arguments = WORDS("log", "--no-walk=unsorted", "--stdin", "--no-show-signature", "--encoding=UTF-8", "-z",
                           "--format=%ct %s"),
        .input = ids,
    };
    g_autoptr(GPtrArray) records = output_to_records(repository_call(repository, call, error), 0);
    for (guint i = 0; records && i < MIN(records->len, history->revisions->len); i++) {
        char *subject;
        history_revision(history, i)->time = g_ascii_strtoll(records->pdata[i], &subject, 10);
        history_revision(history, i)->subject = g_string_chunk_insert(history->strings, g_strchug(subject));
    }
    return records;
}

struct history *history_open(const struct context *context, const struct repository *repository,
                             const GPtrArray *commits, GError **error)
{
    g_autoptr(store) store = store_open(repository, error);
    g_autoptr(history) history = history_new(commits);
    g_autoptr(collector) collector = collector_new(history, &context->rules, context->globs, context->columns);
    if (!store || !store_collect(store, commits, collector, error) || !describe_revisions(history, repository, error))
        return NULL;
    collector_finish(collector);
    history->commit_url = repository_commit_url(repository);
    return g_steal_pointer(&history);
}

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

struct history *app_history(const struct context *context, const char *range, bool fetch_first, GError **error)
{
    g_autoptr(repository) repository = repository_open(".", error);
    if (!repository || (fetch_first && !fetch(repository, error)))
        return NULL;
    g_autoptr(GPtrArray) commits = chosen_commits(repository, range, error);
    g_autoptr(history) history = commits ? history_open(context, repository, commits, error) : NULL;
    if (!history || history->tracks->len)
        return g_steal_pointer(&history);
    if (context->globs)
        fail(error, ERROR_INPUT, "no stored benchmark matches '%s'", context->globs[g_strv_length(context->globs) - 1]);
    else
        fail(error, ERROR_MEASUREMENT,
             "none of these commits has %sstored results: 'benchgrind record' and 'benchgrind sweep' store "
             "them, and --fetch gets those of the remote",
             history->damaged ? "readable " : "");
    return NULL;
}
