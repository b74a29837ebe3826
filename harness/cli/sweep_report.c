#include "harness/cli/command.h"
#include "harness/cli/console.h"
#include "harness/cli/sweep_file.h"
#include "harness/sweep/follow.h"
#include "harness/sweep/stored.h"

static GArray *read_failures(const struct driver *driver, GError **error)
{
    g_autoptr(notes) notes = notes_open(driver->sweep->repository, error);
    return notes ? stored_failures(notes, driver->plan.commits, error) : NULL;
}

bool driver_follow_up(struct driver *driver, GError **error)
{
    g_auto(follower) follower = {.plan = &driver->plan, .reruns = driver->reruns};
    for (;;) {
        g_autoptr(GArray) failures = read_failures(driver, error);
        g_autoptr(GArray) clues = g_array_new(FALSE, FALSE, sizeof(struct clue));
        if (!failures)
            return false;
        g_autoptr(GPtrArray) jobs = follower_next(&follower, clues, failures);
        if (!jobs->len)
            return true;
        unsigned unfinished = driver->unfinished;
        if (!driver_run(driver, "Narrowing", jobs, 1, error))
            return false;
        if (driver->unfinished > unfinished)
            return true;
    }
}

/* Says what is missing. A failure on an older commit is only marked: it is history, and cannot be mended. */
static bool check_complete(const struct driver *driver, bool *complete, GError **error)
{
    g_autoptr(GArray) failures = read_failures(driver, error);
    if (!failures)
        return false;
    bool newest_failed = false;
    for (guint i = 0; i < failures->len && !driver->plan.shards; i++) {
        const struct failure *failure = &g_array_index(failures, struct failure, i);
        newest_failed |=
            failure->position == driver->plan.commits->len - 1 && name_selected(failure->name, driver->sweep->globs);
    }
    if (newest_failed)
        console_say("the newest commit could not be measured in full; --retry-failed tries it again");
    if (driver->unfinished)
        console_say("%u %s not finished; the same sweep again goes on from here", driver->unfinished,
                    driver->unfinished == 1 ? "job is" : "jobs are");
    *complete = !newest_failed && !driver->unfinished && !driver->incomplete;
    return true;
}

static int report(struct driver *driver, const GPtrArray *commits, GError **error)
{
    g_autoptr(json_t) root = sweep_file_encode(driver, commits, error);
    g_autofree char *text = root ? json_to_text(root, false) : NULL;
    bool complete;
    return text && output_write(options_text(driver->options, "output"), text, error) &&
                   check_complete(driver, &complete, error) && complete
               ? EXIT_PASS
               : EXIT_NOT_MEASURED;
}

int driver_report_shard(struct driver *driver, const GPtrArray *jobs, GError **error)
{
    g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < jobs->len; i++) {
        const struct job *job = jobs->pdata[i];
        g_hash_table_add(own, job->commit);
        g_hash_table_add(own, job->old ? job->old : job->commit);
    }
    g_autoptr(GPtrArray) commits = g_ptr_array_new();
    for (guint i = 0; i < driver->plan.commits->len; i++)
        if (g_hash_table_contains(own, driver->plan.commits->pdata[i]))
            g_ptr_array_add(commits, driver->plan.commits->pdata[i]);
    return report(driver, commits, error);
}

int driver_report(struct driver *driver, GError **error)
{
    return report(driver, driver->plan.commits, error);
}
