#include "harness/app/gate/ci_job.h"

#include "parsers/model/json_values.h"

#include <string.h>

/* Both services write a missing commit as zeros, and a missing name as nothing. */
static char *copy_if_given(const char *text)
{
    return text && text[strspn(text, "0")] ? g_strdup(text) : NULL;
}

static char *variable(const char *name)
{
    return copy_if_given(g_getenv(name));
}

static char *member(json_t *object, const char *key)
{
    return copy_if_given(json_string_value(json_object_get(object, key)));
}

static void describe_github(struct ci_job *job)
{
    const char *path = g_getenv("GITHUB_EVENT_PATH");
    g_autoptr(json_t) event = path ? json_read_file(path, NULL) : NULL;
    job->depth_setting = "fetch-depth: 0";
    job->target_commit = member(json_object_get(event, "merge_group"), "base_sha");
    job->target_branch = variable("GITHUB_BASE_REF");
    job->earlier_target = member(json_object_get(json_object_get(event, "pull_request"), "base"), "sha");
    job->default_branch = member(json_object_get(event, "repository"), "default_branch");

    g_autofree char *default_ref = job->default_branch ? g_strconcat("refs/heads/", job->default_branch, NULL) : NULL;
    if (!job->target_branch && (!default_ref || !g_strcmp0(g_getenv("GITHUB_REF"), default_ref)))
        job->previous_tip = member(event, "before");
}

static void describe_gitlab(struct ci_job *job)
{
    job->depth_setting = "GIT_DEPTH: 0";
    job->target_commit = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA");
    if (!job->target_commit)
        job->target_commit = variable("CI_MERGE_REQUEST_DIFF_BASE_SHA");
    job->target_branch = variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME");
    job->default_branch = variable("CI_DEFAULT_BRANCH");
    if (!job->target_branch && !g_strcmp0(g_getenv("CI_COMMIT_BRANCH"), job->default_branch))
        job->previous_tip = variable("CI_COMMIT_BEFORE_SHA");
}

struct ci_job ci_job_describe(void)
{
    struct ci_job job = {0};
    if (g_getenv("GITHUB_ACTIONS"))
        describe_github(&job);
    else if (g_getenv("GITLAB_CI"))
        describe_gitlab(&job);
    job.in_ci = job.depth_setting || g_getenv("CI");
    return job;
}

void ci_job_clear(struct ci_job *job)
{
    g_free(job->target_commit);
    g_free(job->target_branch);
    g_free(job->earlier_target);
    g_free(job->default_branch);
    g_free(job->previous_tip);
}
