#include "harness/app/sweep/driver.h"

#include "harness/app/sweep/stored.h"
#include "harness/app/sweep/task.h"

/* The notes keep no stderr, so this is the one place where the user sees why. */
static void say_failures(const struct context *context, const struct job *job, const struct results *results)
{
    const char *said = NULL;
    array_foreach (const struct result *row, results->rows) {
        const char *reason = row->error ? row->error : fields_get(row->absent, ALL_COUNTS);
        if (!g_str_equal(job->commit, results->commit) || row->status == STATUS_SKIPPED || !reason ||
            !g_strcmp0(reason, said))
            continue;
        g_autofree char *title = result_title(row);
        context->say("%.*s: %s: %s%s%s", SHORT_COMMIT, results->commit, title, reason, row->stderr_tail ? "\n" : "",
                     row->stderr_tail ? row->stderr_tail : "");
        said = reason;
    }
}

static void note_finished(const struct job *job, const struct results *results, const void *data)
{
    const struct driver *driver = data;
    g_hash_table_add(driver->finished, job_key(job));
    say_failures(driver->context, job, results);
}

static void say_damage(const char *message, const void *driver)
{
    ((const struct driver *)driver)->context->say("%s", message);
}

static bool store_journal(const struct driver *driver, GError **error)
{
    return journal_store(driver->journal, driver->repository,
                         &(struct journal_reader){note_finished, say_damage, driver}, error);
}

/* Fails if a glob selects nothing of the suite. */
static bool check_globs(const struct sweep *sweep, GError **error)
{
    struct source source = {.suite = project_copy_suite(sweep->project),
                            .project = sweep->project,
                            .outline = true,
                            .silent = true,
                            .no_origin = true};
    g_autoptr(side) side = side_open(source, &sweep->settings, error);
    return side && side_select(side, sweep->context->globs, error);
}

struct driver *driver_new(const struct context *context, const struct sweep_request *request, GError **error)
{
    gint64 started = g_get_monotonic_time();
    g_autoptr(sweep) sweep = sweep_new(context, request, NULL, error);
    if (!sweep || !check_globs(sweep, error))
        return NULL;
    /* A cluster's nodes may know events that this machine does not. */
    bool many_machines = request->executor->many_machines, samples = context->measuring.samples;
    if (many_machines && samples ? !check_refusal(request->events_refusal, error) : !sweep_plan_passes(sweep, error))
        return NULL;

    struct driver *driver = g_new(struct driver, 1);
    *driver = (struct driver){
        .context = context,
        .request = request,
        .repository = sweep->project->repository,
        .plan = {NULL, request->every, request->shard, request->shards, context->measuring.counts, samples,
                 .paired = many_machines || request->shards, .afresh = !context->measuring.reuses},
        .round = {.executor = request->executor,
                  .suite_text = sweep->project->suite_text,
                  .settings = task_encode(context, request),
                  .submit_options = request->submit_options,
                  .width = sweep->settings.jobs,
                  .limit = request->budget ? started + (gint64)(request->budget * G_USEC_PER_SEC) : G_MAXINT64,
                  .context = context},
        .started = started,
        .finished = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    driver->sweep = g_steal_pointer(&sweep);
    return driver;
}

void driver_free(struct driver *driver)
{
    journal_close(driver->journal);
    sweep_free(driver->sweep);
    g_free(driver->round.settings);
    g_clear_pointer(&driver->plan.commits, g_ptr_array_unref);
    g_strfreev(driver->round.command);
    g_hash_table_unref(driver->finished);
    g_free(driver);
}

char *driver_journal_folder(const struct driver *driver)
{
    const struct sweep_plan *plan = &driver->plan;
    if (driver->request->journal)
        return g_strdup(driver->request->journal);
    const char *git = driver->repository->git_folder;
    return plan->shards ? g_strdup_printf("%s/" PACKAGE "-journal-%u-of-%u", git, plan->shard, plan->shards)
                        : g_strdup_printf("%s/" PACKAGE "-journal", git);
}

bool driver_start(struct driver *driver, GError **error)
{
    g_autofree char *folder = driver_journal_folder(driver);
    driver->round.journal = driver->journal = journal_open(folder, error);
    if (!driver->journal)
        return false;
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    driver->round.command =
        g_strdupv((char *[]){program, "sweep", "--journal", driver->journal->folder, "--task", NULL});
    const struct passes *passes = driver->sweep->passes;
    for (GTreeNode *node = passes ? g_tree_node_first(passes->refusals) : NULL; node; node = g_tree_node_next(node))
        driver->context->say("%s is unavailable: %s", field_key(node), field_value(node));
    const struct scheduler *executor = driver->round.executor;
    return (!executor->recover || executor->recover(driver->journal, error)) && store_journal(driver, error);
}

GPtrArray *driver_missing(struct driver *driver, const GPtrArray *jobs, GError **error)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    array_foreach (struct job *job, jobs) {
        g_autofree char *key = job->afresh ? job_key(job) : NULL;
        if (!key || !g_hash_table_contains(driver->finished, key))
            g_ptr_array_add(open, job);
    }
    return jobs_not_stored(driver->sweep, open, error);
}

bool driver_run(struct driver *driver, const char *phase, const GPtrArray *jobs, double share, GError **error)
{
    struct round *round = &driver->round;
    g_autoptr(GPtrArray) missing = driver_missing(driver, jobs, error);
    unsigned unfinished = 0;
    round->phase = phase;
    round->last_start =
        share < 1 ? driver->started + (gint64)(share * (double)(round->limit - driver->started)) : round->limit;
    if (!missing)
        return false;
    for (unsigned start = 0; start < missing->len; start += ROUND_MAX_JOBS)
        if (!round_run(round, missing, start, &unfinished, error) || !store_journal(driver, error))
            return false;
    driver->ran += missing->len - unfinished;
    driver->unfinished += unfinished;
    return true;
}
