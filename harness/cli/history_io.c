#include "harness/cli/history_io.h"

#include "compare/history/collector.h"
#include "harness/git/web.h"
#include "harness/store/store.h"

static const char *const format_names[] = {"table", "json", "markdown", "html", NULL};
static char *(*const renderers[])(const struct history_view *view) = {history_render_table, history_render_json,
                                                                      history_render_markdown, history_render_html};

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

struct history *history_open(const struct repository *repository, const GPtrArray *commits,
                             const struct options *options, GError **error)
{
    g_autoptr(store) store = store_open(repository, error);
    g_autoptr(history) history = history_new(commits);
    g_autoptr(collector) collector = collector_new(history, &options->rules, options_list(options, "bench"),
                                                   options->output ? output_columns(options->output) : NULL);
    if (!store || !store_collect(store, commits, collector, error) || !describe_revisions(history, repository, error))
        return NULL;
    collector_finish(collector);
    history->commit_url = repository_commit_url(repository);
    return g_steal_pointer(&history);
}

bool history_check_output(const struct options *options, GError **error)
{
    return output_check_formats(options->output, format_names, error);
}

static char *render(const struct format *format, const struct report_options *options, const void *subject)
{
    struct history_view view = *(const struct history_view *)subject;
    view.options = options;
    size_t i = 0;
    while (!g_str_equal(format_names[i], format_name(format)))
        i++;
    return renderers[i](&view);
}

bool history_write(const struct options *options, struct history_view view, GError **error)
{
    view.unicode = g_get_charset(NULL);
    return history_check_output(options, error) && output_rendered(options->output, render, &view, error);
}
