/* The report of a sweep that only plans. */
#include "compare/report/text.h"
#include "harness/app/sweep/driver.h"

static json_t *describe_passes(const struct passes *passes)
{
    json_t *lists = json_array();
    GPtrArray *all = passes ? passes->lists : NULL;
    array_foreach (char **codes, all) {
        json_t *names = json_array();
        for (char **code = codes; *code; code++)
            json_array_append_new(names, json_from_text(fields_get(passes->names, *code)));
        json_array_append_new(lists, names);
    }
    return lists;
}

static json_t *describe_benchmarks(const struct sweep *sweep)
{
    json_t *names = json_array();
    array_foreach (const struct benchmark *benchmark, sweep->project->suite->benchmarks)
        if (benchmark_selected(benchmark, sweep->context->globs))
            json_array_append_new(names, json_from_text(benchmark->name));
    return names;
}

static void append_line(GString *text, const char *heading, const json_t *names)
{
    g_string_append(text, heading);
    for (size_t i = 0; i < json_array_size(names); i++) {
        g_autofree char *name = text_harmless(json_string_value(json_array_get(names, i)));
        g_string_append_printf(text, "%s%s", i ? ", " : " ", name);
    }
    g_string_append_c(text, '\n');
}

static char *plan_as_text(const struct driver *driver, const GPtrArray *jobs, json_t *root)
{
    GString *text = g_string_new(NULL);
    append_line(text, "Benchmarks:", json_object_get(root, "benchmarks"));
    json_t *passes = json_object_get(root, "passes");
    for (size_t i = 0; i < json_array_size(passes); i++) {
        g_autofree char *heading = g_strdup_printf("Pass %zu:", i + 1);
        append_line(text, heading, json_array_get(passes, i));
    }
    unsigned left = 0, commits = 0;
    size_t position = 0;
    array_foreach (const struct job *job, jobs) {
        const json_t *item = json_array_get(json_object_get(root, "jobs"), position++);
        bool done = json_is_true(json_object_get(item, "done"));
        g_autofree char *title = job_title(job), *shown = text_harmless(title);
        g_string_append_printf(text, "%s  %s\n", done ? "done " : "to do", shown);
        left += !done;
    }
    for (guint i = 0; i < driver->plan.commits->len; i++)
        commits += plan_includes(&driver->plan, i);
    g_string_append_printf(text, "Commits: %u of %u. Jobs: %u, with %u to do. Executor: %s.\n", commits,
                           driver->plan.commits->len, jobs->len, left, driver->round.executor->name);
    return g_string_free(text, FALSE);
}

bool driver_report_plan(struct driver *driver, const GPtrArray *jobs, GError **error)
{
    g_autoptr(GPtrArray) missing = driver_missing(driver, jobs, error);
    if (!missing)
        return false;
    g_autofree char *folder = driver_journal_folder(driver);
    g_autoptr(GHashTable) journaled = journal_finished(folder);
    json_t *items = json_array();
    guint next = 0;
    array_foreach (const struct job *job, jobs) {
        bool stored = next == missing->len || missing->pdata[next] != job;
        next += !stored;
        g_autofree char *key = job_key(job);
        json_t *item = job_to_json(job);
        json_object_set_new(item, "done", json_boolean(stored || g_hash_table_contains(journaled, key)));
        json_array_append_new(items, item);
    }
    g_autoptr(json_t) root =
        json_pack("{si so so so}", "format", FORMAT_VERSION, "benchmarks", describe_benchmarks(driver->sweep), "passes",
                  describe_passes(driver->sweep->passes), "jobs", items);
    g_autofree char *text = plan_as_text(driver, jobs, root);
    driver->request->show(&(struct sweep_report){.text = text, .json = root}, driver->request->data, error);
    return true;
}
