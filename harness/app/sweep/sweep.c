#include "harness/app/sweep/driver.h"

/* The rest of a budget is for narrowing and confirming, without which the page could name no commit. */
#define FIRST_ROUND_SHARE 0.75

static bool measure_plan(struct driver *driver, const GPtrArray *jobs, GError **error)
{
    if (driver->plan.shards)
        return driver_run(driver, "Sweeping", jobs, 1, error);
    if (!driver_run(driver, "Sweeping", jobs, FIRST_ROUND_SHARE, error))
        return false;
    unsigned put_off = round_may_start(&driver->round) ? 0 : driver->unfinished;
    if (!driver_follow_up(driver, error))
        return false;
    if (!put_off || g_get_monotonic_time() >= driver->round.limit)
        return true;
    driver->unfinished -= put_off;
    return driver_run(driver, "Sweeping", jobs, 1, error) && driver_follow_up(driver, error);
}

static bool suite_is_edited(const struct project *project)
{
    g_autofree char *change =
        project->suite_file
            ? output_to_line(repository_git(project->repository, NULL, "--literal-pathspecs", "diff", "--name-only",
                                            "--diff-filter=M", "HEAD", "--", project->suite_file))
            : NULL;
    return change && *change;
}

enum overall app_sweep(const struct context *context, const struct sweep_request *request, GError **error)
{
    g_autoptr(driver) driver = driver_new(context, request, error);
    if (!driver || !check_refusal(request->shard_refusal, error))
        return OVERALL_ERROR;
    const struct project *project = driver->sweep->project;
    driver->plan.commits = plan_commits(project->repository, request->range, request->every, error);
    if (!driver->plan.commits)
        return OVERALL_ERROR;
    if (suite_is_edited(project))
        context->say("each commit has its own build and benchmarks; of your edits to %s, only variants apply",
                     project->suite_file);

    g_autoptr(GPtrArray) jobs = plan_jobs(&driver->plan, project->suite);
    if (request->dry_run)
        return driver_report_plan(driver, jobs, error) ? OVERALL_PASS : OVERALL_ERROR;
    if (!driver_start(driver, error) || !measure_plan(driver, jobs, error))
        return OVERALL_ERROR;
    return request->shards ? driver_report_shard(driver, jobs, error) : driver_report(driver, error);
}
