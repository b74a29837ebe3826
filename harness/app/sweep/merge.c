#include "harness/app/sweep/file.h"
#include "harness/store/parts.h"
#include "parsers/model/results_json.h"

static bool same_plan(const struct sweep_heading *one, const struct sweep_heading *other)
{
    return g_str_equal(one->from, other->from) && g_str_equal(one->to, other->to) && one->every == other->every &&
           one->shards == other->shards && json_equal(one->options, other->options);
}

static bool store_results(const struct driver *driver, const char *path, GError **error)
{
    struct sweep_heading heading;
    g_autoptr(json_t) root = sweep_file_read(path, &heading, error);
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    for (size_t i = 0; root && i < json_array_size(heading.results); i++) {
        g_autoptr(results) results = results_from_json(json_array_get(heading.results, i), error);
        if (!results || !(g_ptr_array_find_with_equal_func(driver->plan.commits, results->commit ? results->commit : "",
                                                           g_str_equal, NULL) ||
                          fail(error, ERROR_INPUT, "it has results that are of no commit in its range"))) {
            g_prefix_error(error, "%s: ", path);
            return false;
        }
        parts_attach(root, results);
        g_ptr_array_add(list, g_steal_pointer(&results));
    }
    return root && (!list->len || store_add(driver->repository, list, error));
}

/* Before anything is stored, and one file at a time, as each may be large. */
static bool survey(struct driver *driver, char **paths, const struct sweep_heading *first, GError **error)
{
    g_autofree bool *seen = g_new0(bool, first->shards + 1);
    for (char **path = paths; *path; path++) {
        struct sweep_heading heading;
        g_autoptr(json_t) root = sweep_file_read(*path, &heading, error);
        if (!root)
            return false;
        if (!same_plan(first, &heading))
            return fail(error, ERROR_INPUT, "%s and %s are not of one sweep: their range, shards or options differ",
                        paths[0], *path);
        seen[heading.shard] = true;
        driver->unfinished += heading.unfinished;
        driver->plan.paired |= heading.paired;
    }
    for (unsigned shard = 1; shard <= first->shards; shard++) {
        if (!seen[shard])
            driver->context->say("shard %u/%u is missing", shard, first->shards);
        driver->incomplete |= !seen[shard];
    }
    return true;
}

enum overall app_merge(const struct context *context, const struct sweep_request *request, char **paths,
                       const struct sweep_heading *first, GError **error)
{
    g_autoptr(driver) driver = driver_new(context, request, error);
    if (!driver)
        return OVERALL_ERROR;
    g_autofree char *range = g_strconcat(first->from, "..", first->to, NULL);
    driver->plan.every = first->every;
    driver->plan.commits = plan_commits(driver->repository, range, first->every, error);
    if (!driver->plan.commits || !survey(driver, paths, first, error) || !driver_start(driver, error))
        return OVERALL_ERROR;
    for (char **path = paths; *path; path++)
        if (!store_results(driver, *path, error))
            return OVERALL_ERROR;
    return driver_follow_up(driver, error) ? driver_report(driver, error) : OVERALL_ERROR;
}
