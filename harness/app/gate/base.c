#include "harness/app/gate/base.h"

#include "harness/app/gate/ci_job.h"

#include <string.h>

static const char *const usual_branches[] = {"main", "master", "trunk"};

struct search {
    const struct repository *repository;
    const char *head;
    const char *remote;
    const struct ci_job *job;
    struct base *base;
};

void base_clear(struct base *base)
{
    g_clear_pointer(&base->commit, g_free);
    g_clear_pointer(&base->reason, g_free);
}

static void set_base(struct base *base, const char *commit, const char *reason)
{
    base_clear(base);
    base->commit = g_strdup(commit);
    base->reason = g_strdup(reason);
}

static bool fail_unfetched(const struct search *search, const char *lacking, GError **error)
{
    const char *setting = search->job->depth_setting;
    bool shallow = search->repository->shallow;
    return fail(error, ERROR_MEASUREMENT,
                "this %sclone lacks %s; run \"git fetch %s%s '+refs/heads/*:refs/remotes/%s/*'\"%s%s%s",
                shallow ? "shallow " : "", lacking, shallow ? "--unshallow " : "", search->remote, search->remote,
                setting ? ", or clone with '" : "", setting ? setting : "", setting ? "'" : "");
}

static bool exists(const struct search *search, const char *revision)
{
    g_autofree char *commit = revision ? repository_resolve(search->repository, revision, NULL) : NULL;
    return commit;
}

/* The name of @branch on the remote, else here; NULL if the clone has neither. */
static char *find_branch(const struct search *search, const char *branch)
{
    g_autofree char *tracking = g_strdup_printf("refs/remotes/%s/%s", search->remote, branch);
    g_autofree char *local = g_strconcat("refs/heads/", branch, NULL);
    if (exists(search, tracking))
        return g_steal_pointer(&tracking);
    return exists(search, local) ? g_steal_pointer(&local) : NULL;
}

static char *find_default_branch(const struct search *search)
{
    if (search->job->default_branch)
        return find_branch(search, search->job->default_branch);
    g_autofree char *pointer = g_strdup_printf("refs/remotes/%s/HEAD", search->remote);
    char *found = output_to_line(repository_git(search->repository, NULL, "symbolic-ref", pointer));
    if (!exists(search, found))
        g_clear_pointer(&found, g_free);
    for (size_t i = 0; !found && i < G_N_ELEMENTS(usual_branches); i++)
        found = find_branch(search, usual_branches[i]);
    return found;
}

static const char *short_name(const char *revision)
{
    static const char *const prefixes[] = {"refs/remotes/", "refs/heads/"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(revision, prefixes[i]))
            return revision + strlen(prefixes[i]);
    return revision;
}

/* Beyond the edge of a shallow clone there may be a nearer merge base, or a trailer. */
static bool is_cut_off(const struct search *search, const char *base, const char *tip)
{
    if (!search->repository->shallow)
        return false;
    g_autofree char *edges =
        output_to_line(repository_git(search->repository, NULL, "rev-list", "--max-parents=0", tip, "--not", base));
    return !edges || *edges;
}

static bool take_merge_base(const struct search *search, const char *revision, GError **error)
{
    g_autofree char *target = repository_resolve(search->repository, revision, error);
    if (!target)
        return false;
    g_autofree char *commit = repository_merge_base(search->repository, search->head, target);
    if (!commit && !search->repository->shallow)
        return fail(error, ERROR_MEASUREMENT, "HEAD and %s have no commit in common; name another with --base",
                    short_name(revision));
    if (!commit || is_cut_off(search, commit, search->head) || is_cut_off(search, commit, target)) {
        g_autofree char *lacking = g_strconcat("the history back to the merge base with ", short_name(revision), NULL);
        return fail_unfetched(search, lacking, error);
    }
    g_autofree char *reason = g_strconcat("the merge base with ", short_name(revision), NULL);
    set_base(search->base, commit, reason);
    return true;
}

static bool found_head(const struct search *search)
{
    return !g_strcmp0(search->base->commit, search->head);
}

static bool take_for_request(const struct search *search, GError **error)
{
    const struct ci_job *job = search->job;
    g_autofree char *branch = job->target_branch ? find_branch(search, job->target_branch) : NULL;
    /* A job that is run again after the merge finds its own commit on the branch, but not on the earlier tip. */
    const char *const targets[] = {job->target_commit, branch, job->earlier_target};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        if (!exists(search, targets[i]))
            continue;
        if (!take_merge_base(search, targets[i], error))
            return false;
        if (!found_head(search))
            return true;
    }
    if (!search->base->commit)
        return fail_unfetched(search, "the branch that this change is to be merged into", error);
    return fail(error, ERROR_MEASUREMENT, "HEAD is already on the target branch, so this checkout lacks the change");
}

/* After a forced push, a whole clone no longer has the previous tip. */
static bool take_previous_tip(const struct search *search, GError **error)
{
    const char *tip = search->job->previous_tip;
    if (!exists(search, tip))
        return !tip || !search->repository->shallow || fail_unfetched(search, "the branch's previous tip", error);
    if (!take_merge_base(search, tip, error))
        return false;
    if (!g_strcmp0(search->base->commit, tip))
        set_base(search->base, tip, "the previous tip");
    return true;
}

static bool take_first_parent(const struct search *search, GError **error)
{
    g_autofree char *parent = g_strconcat(search->head, "^", NULL);
    g_autofree char *commit = repository_resolve(search->repository, parent, NULL);
    set_base(search->base, commit, "the first parent");
    if (commit && !is_cut_off(search, commit, search->head))
        return true;
    if (search->repository->shallow)
        return fail_unfetched(search, "the commits before HEAD", error);
    return fail(error, ERROR_MEASUREMENT, "HEAD is the first commit, so there is nothing to compare it with");
}

static bool take_for_default_branch(const struct search *search, GError **error)
{
    g_autofree char *branch = find_default_branch(search);
    if (branch)
        return take_merge_base(search, branch, error);
    if (search->repository->shallow || search->job->default_branch)
        return fail_unfetched(search, "the default branch", error);
    return fail(error, ERROR_MEASUREMENT, "there is no default branch such as main here; fetch it, or give --base");
}

bool base_find(const struct repository *repository, const char *head, bool edited, const char *wanted,
               const char *remote, struct base *base, GError **error)
{
    g_auto(ci_job) job = ci_job_describe();
    struct search search = {repository, head, remote ? remote : "origin", &job, base};
    if (!wanted && (job.target_commit || job.target_branch))
        return take_for_request(&search, error);
    if (wanted ? !take_merge_base(&search, wanted, error)
               : !job.previous_tip && !take_for_default_branch(&search, error))
        return false;
    if (base->commit && !found_head(&search))
        return true;

    /* In a CI job an edit is no change of the user's: some step has stamped a version into a file. */
    if (edited && !job.in_ci) {
        set_base(base, head, "HEAD without the uncommitted changes");
        return true;
    }
    if (!take_previous_tip(&search, error))
        return false;
    return (base->commit && !found_head(&search)) || take_first_parent(&search, error);
}
