#include "harness/app/sweep/plan.h"

#include <string.h>

static GPtrArray *newest_commits(const struct repository *repository, unsigned every, GError **error)
{
    g_autofree char *head = repository_resolve(repository, "HEAD", error);
    GPtrArray *commits = head ? repository_first_parents(repository, NULL, head, error) : NULL;
    /* Counted from the root, the same commits are picked tomorrow. */
    if (commits && commits->len > PLAN_DEFAULT_COMMITS)
        g_ptr_array_remove_range(commits, 0, (commits->len - PLAN_DEFAULT_COMMITS) / every * every);
    return commits;
}

GPtrArray *plan_commits(const struct repository *repository, const char *range, unsigned every, GError **error)
{
    if (!range)
        return newest_commits(repository, every, error);
    g_auto(GStrv) ends = g_strsplit(range, "..", -1);
    guint count = g_strv_length(ends);
    if (!count || count > 2 || strstr(range, "...")) {
        fail(error, ERROR_INPUT, "--revs takes a range such as v1.0..main, not '%s'", range);
        return NULL;
    }
    g_autofree char *to = repository_resolve(repository, *ends[count - 1] ? ends[count - 1] : "HEAD", error);
    g_autofree char *from =
        to && count == 2 ? repository_resolve(repository, *ends[0] ? ends[0] : "HEAD", error) : NULL;
    g_autoptr(GPtrArray) commits =
        from || (to && count == 1) ? repository_first_parents(repository, from, to, error) : NULL;
    if (!commits || !from)
        return g_steal_pointer(&commits);
    if (!commits->len && !g_str_equal(from, to)) {
        fail(error, ERROR_INPUT, "there are no commits in '%s'; the older one comes first", range);
        return NULL;
    }

    /* It is @from, unless that lies on a branch. */
    g_autofree char *parent = commits->len ? g_strconcat(commits->pdata[0], "^", NULL) : g_strdup(from);
    char *baseline = repository_resolve(repository, parent, NULL);
    if (baseline)
        g_ptr_array_insert(commits, 0, baseline);
    return g_steal_pointer(&commits);
}

bool plan_includes(const struct sweep_plan *plan, unsigned position)
{
    return position % plan->every == 0 || position == plan->commits->len - 1;
}

/* @rank counts only the commits that the plan includes. */
static void add_jobs(const struct sweep_plan *plan, const struct suite *suite, unsigned rank, GPtrArray *jobs)
{
    char **commits = (char **)plan->commits->pdata;
    struct job job = {
        .commit = commits[MIN(rank * plan->every, plan->commits->len - 1)],
        .old = plan->paired && plan->samples && rank ? commits[(size_t)(rank - 1) * plan->every] : NULL,
        .counts = plan->counts,
        .samples = plan->samples,
        .afresh = plan->afresh,
    };
    unsigned variants = MAX(suite->variants->len, 1);
    for (unsigned i = 0; i < variants; i++) {
        job.variant = suite->variants->len ? ((struct variant *)suite->variants->pdata[i])->name : NULL;
        if (!plan->shards || (rank * variants + i) % plan->shards == plan->shard - 1)
            g_ptr_array_add(jobs, job_copy(&job));
    }
}

/* The order also keeps a machine that slows down overnight from looking like a step. */
GPtrArray *plan_jobs(const struct sweep_plan *plan, const struct suite *suite)
{
    GPtrArray *jobs = jobs_new();
    unsigned last = (plan->commits->len - 1 + plan->every - 1) / plan->every;
    add_jobs(plan, suite, last, jobs);
    if (last)
        add_jobs(plan, suite, 0, jobs);
    for (unsigned stride = 1U << g_bit_storage(last); stride; stride /= 2)
        for (unsigned rank = stride; rank < last; rank += 2 * stride)
            add_jobs(plan, suite, rank, jobs);
    return jobs;
}
