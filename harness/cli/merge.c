#include "harness/cli/command.h"
#include "harness/cli/console.h"
#include "harness/cli/sweep_file.h"
#include "harness/store/store.h"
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
        g_ptr_array_add(list, g_steal_pointer(&results));
    }
    return root && (!list->len || store_add(driver->sweep->repository, list, error));
}

/* Before anything is stored, and one file at a time, as each may be large. */
static bool survey(struct driver *driver, const struct sweep_heading *first, GError **error)
{
    char **paths = driver->options->operands;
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
            console_say("shard %u/%u is missing", shard, first->shards);
        driver->incomplete |= !seen[shard];
    }
    return true;
}

static bool read_range(struct driver *driver, const struct sweep_heading *heading, GError **error)
{
    g_autofree char *range = g_strconcat(heading->from, "..", heading->to, NULL);
    driver->plan.every = heading->every;
    return (driver->plan.commits = plan_commits(driver->sweep->repository, range, heading->every, error));
}

static int merge(struct options *options, GError **error)
{
    if (!options->operand_count)
        return fail(error, ERROR_INPUT, "name the files that 'sweep --shard I/N -o FILE.json' wrote");
    struct sweep_heading first;
    g_autoptr(json_t) root = sweep_file_read(options->operands[0], &first, error);
    if (!root)
        return EXIT_BAD_INPUT;
    sweep_file_lend_options(&first, options);
    g_autoptr(driver) driver = driver_new(options, error);
    if (!driver || !read_range(driver, &first, error) || !survey(driver, &first, error) || !driver_start(driver, error))
        return EXIT_BAD_INPUT;
    for (char **path = options->operands; *path; path++)
        if (!store_results(driver, *path, error))
            return EXIT_BAD_INPUT;
    return driver_follow_up(driver, error) ? driver_report(driver, error) : EXIT_NOT_MEASURED;
}

const struct command merge_command = {
    .name = "merge",
    .operands = "FILE...",
    .summary = "Join a sweep's shards, narrow its steps and report them",
    .help = "Example:\n"
            "  benchgrind merge shard-*.json -o night.html\n",
    .option_sets = OPTIONS_SUITE | OPTIONS_MEASURE | OPTIONS_VERDICT | OPTIONS_OUTPUT,
    .own_options = (const struct option[]){DRIVER_OPTIONS},
    .run = merge,
};
