/* Few commits edit the suite, so what a job would store is worked out once for each text of it. */
#include "harness/app/sweep/stored.h"

#include "harness/process/interrupt.h"
#include "harness/store/coverage.h"

#include <string.h>

static char *suite_name(const struct project *project, const char *commit)
{
    g_autofree char *path = g_canonicalize_filename(project->suite_file, "/");
    return g_strdup_printf("%s:%s\n", commit, path + 1);
}

/*
 * From each commit of @jobs to a word that only those with the same suite share. Of a link that leads nowhere, git says
 * so and adds a line with its target; such a commit is left to itself.
 */
static GHashTable *identify_suites(const struct project *project, const GPtrArray *jobs, GError **error)
{
    g_autoptr(GHashTable) suites = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GPtrArray) commits = g_ptr_array_new();
    g_autoptr(GString) names = g_string_new(NULL);
    array_foreach (const struct job *job, jobs) {
        for (char **commit = (char *[]){job->commit, job->old, NULL}; *commit; commit++) {
            if (!g_hash_table_insert(suites, *commit, g_strdup(project->suite_file ? *commit : "")) ||
                !project->suite_file)
                continue;
            g_autofree char *name = suite_name(project, *commit);
            g_string_append(names, name);
            g_ptr_array_add(commits, *commit);
        }
    }
    if (!commits->len)
        return g_steal_pointer(&suites);

    struct git_call call = {.arguments =
                                WORDS("cat-file", "--batch-check=blob %(objectname)", "--follow-symlinks", "--buffer"),
                            .input = names};
    g_autoptr(GString) output = repository_call(project->repository, call, error);
    if (!output)
        return NULL;
    const char *answer = output->str, *limit = answer + output->len;
    for (guint i = 0; i < commits->len && answer < limit; i++) {
        g_autofree char *line = g_strndup(answer, strcspn(answer, "\n"));
        answer += strlen(line) + 1;
        if (g_str_has_suffix(line, " missing"))
            g_hash_table_insert(suites, commits->pdata[i], g_strdup(""));
        else if (g_str_has_prefix(line, "blob "))
            g_hash_table_insert(suites, commits->pdata[i], g_steal_pointer(&line));
        else
            answer += g_ascii_strtoull(line + strcspn(line, " "), NULL, 10) + 1;
    }
    return g_steal_pointer(&suites);
}

struct outlines {
    struct outline *new, *old;
};

static void outlines_free(void *data)
{
    struct outlines *outlines = data;
    outline_free(outlines->new);
    g_clear_pointer(&outlines->old, outline_free);
    g_free(outlines);
}

static const struct outlines *outline_job(struct sweep *sweep, const struct job *job, GHashTable *suites,
                                          GHashTable *known, GError **error)
{
    struct job shape = *job;
    shape.commit = g_hash_table_lookup(suites, job->commit);
    shape.old = job->old ? g_hash_table_lookup(suites, job->old) : NULL;
    g_autofree char *key = job_key(&shape);
    struct outlines *outlines = g_hash_table_lookup(known, key);
    if (outlines)
        return outlines;
    g_autoptr(job_sides) sides = interrupt_check(error) ? job_sides_open(sweep, job, false, error) : NULL;
    if (!sides)
        return NULL;
    outlines = g_new(struct outlines, 1);
    *outlines = (struct outlines){outline_new(sides->new->results, sides->new->globs),
                                  job->old ? outline_new(sides->old->results, sides->old->globs) : NULL};
    g_hash_table_insert(known, g_steal_pointer(&key), outlines);
    return outlines;
}

GPtrArray *jobs_not_stored(struct sweep *sweep, const GPtrArray *jobs, GError **error)
{
    g_autoptr(store) store = store_open(sweep->project->repository, error);
    if (!store)
        return NULL;
    /* A cluster's nodes may count events that this machine cannot plan. */
    bool only_nodes_know = !sweep->passes && sweep->request->events;
    g_autoptr(GPtrArray) noted = g_ptr_array_new();
    array_foreach (struct job *job, jobs)
        if (!job->afresh && (job->rerun || !only_nodes_know) && store_has(store, job->commit))
            g_ptr_array_add(noted, job);

    g_autoptr(GHashTable) suites = identify_suites(sweep->project, noted, error);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, outlines_free);
    g_autoptr(GArray) coverages = g_array_new(FALSE, FALSE, sizeof(struct coverage));
    if (!suites)
        return NULL;
    array_foreach (const struct job *job, noted) {
        const struct outlines *outlines = outline_job(sweep, job, suites, known, error);
        if (!outlines)
            return NULL;
        struct coverage coverage = {job, outlines->new, outlines->old, false};
        g_array_append_val(coverages, coverage);
    }
    if (!store_cover(store, coverages, sweep->passes, sweep->request->retry_failed, error))
        return NULL;

    g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
    items_foreach (const struct coverage, coverage, coverages)
        if (coverage->covered)
            g_hash_table_add(covered, (void *)coverage->job);
    GPtrArray *missing = g_ptr_array_new();
    array_foreach (struct job *job, jobs)
        if (!g_hash_table_contains(covered, job))
            g_ptr_array_add(missing, job);
    return missing;
}
