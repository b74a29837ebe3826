#include "harness/cli/sweep_driver.h"

#include "harness/app/sweep/stored.h"
#include "harness/cli/console.h"
#include "harness/cli/history_io.h"
#include "harness/process/interrupt.h"
#include "parsers/model/spelling.h"

#define MAX_RERUNS 1000

static void say_lost(const GPtrArray *jobs, const char *log_tail, bool for_good)
{
    g_autofree char *title = job_title(jobs->pdata[0]);
    console_say("%s %u lost job%s, starting with %s%s%s", for_good ? "giving up" : "retrying", jobs->len,
                jobs->len == 1 ? "" : "s", title, log_tail ? "\n" : "", log_tail ? log_tail : "");
}

/* The notes keep no stderr, so this is the one place where the user sees why. */
static void say_failures(const struct job *job, const struct results *results)
{
    const char *said = NULL;
    for (guint i = 0; g_str_equal(job->commit, results->commit) && i < results->rows->len; i++) {
        const struct result *row = results->rows->pdata[i];
        const char *reason = row->error ? row->error : fields_get(row->absent, ALL_COUNTS);
        g_autofree char *title = result_title(row);
        if (reason && g_strcmp0(reason, said))
            console_say("%.*s: %s: %s%s%s", SHORT_COMMIT, results->commit, title, said = reason,
                        row->stderr_tail ? "\n" : "", row->stderr_tail ? row->stderr_tail : "");
    }
}

static void say_damage(const char *message)
{
    console_say("%s", message);
}

static bool store_journal(const struct driver *driver, GError **error)
{
    return journal_store(driver->journal, driver->sweep->repository, &(struct journal_reader){say_failures, say_damage},
                         error);
}

static bool read_executor(struct driver *driver, GError **error)
{
    static const struct scheduler *const executors[] = {&local_executor, &slurm_executor};
    const char *const names[] = {local_executor.name, slurm_executor.name, NULL};
    const char *name = options_text(driver->options, "executor");
    int index = name ? word_choose("executor", name, names, error) : 0;
    if (index < 0)
        return false;
    driver->round.executor = executors[index];
    driver->round.submit_options = options_list(driver->options, "sbatch");
    driver->plan.paired = executors[index]->many_machines;
    return !driver->round.submit_options || executors[index] == &slurm_executor ||
           fail(error, ERROR_INPUT, "--sbatch needs --executor slurm");
}

struct driver *driver_new(struct options *options, GError **error)
{
    g_autoptr(driver) driver = g_new0(struct driver, 1);
    driver->options = options;
    driver->started = g_get_monotonic_time();
    driver->plan.every = 1;
    double budget = 0;
    if (!history_check_output(options, error) || !read_executor(driver, error) ||
        !options_duration(options, "budget", &budget, error) ||
        !options_number(options, "reruns", 1, MAX_RERUNS, &driver->reruns, error) ||
        !options_number(options, "every", 1, G_MAXINT, &driver->plan.every, error) ||
        !(driver->project = project_open(options, error)) ||
        !(driver->sweep = sweep_from_options(options, driver->project, NULL, error)) ||
        !sweep_check_globs(driver->sweep, error))
        return NULL;
    /* A cluster's nodes may know events that this machine does not. */
    if (!(driver->round.executor->many_machines && options->settings.samples) &&
        !sweep_plan_passes(options, driver->sweep, error))
        return NULL;

    driver->plan.counts = options->settings.simulator;
    driver->plan.samples = options->settings.samples;
    driver->round.suite_text = driver->sweep->suite_text;
    driver->round.width = options->settings.jobs;
    driver->round.limit = budget ? driver->started + (gint64)(budget * G_USEC_PER_SEC) : G_MAXINT64;
    driver->round.progress = console_progress;
    driver->round.lost = say_lost;
    return g_steal_pointer(&driver);
}

void driver_free(struct driver *driver)
{
    journal_close(driver->journal);
    sweep_free(driver->sweep);
    project_free(driver->project);
    g_clear_pointer(&driver->plan.commits, g_ptr_array_unref);
    g_strfreev(driver->round.command);
    g_free(driver);
}

char *driver_journal_folder(const struct driver *driver)
{
    const struct sweep_plan *plan = &driver->plan;
    if (options_flag(driver->options, "journal"))
        return g_strdup(options_text(driver->options, "journal"));
    const char *git = driver->sweep->repository->git_folder;
    return plan->shards ? g_strdup_printf("%s/" PACKAGE "-journal-%u-of-%u", git, plan->shard, plan->shards)
                        : g_strdup_printf("%s/" PACKAGE "-journal", git);
}

/* Tasks get our own options, so that they measure as we would. */
static char **task_command(const struct driver *driver)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_strv_builder_add_many(builder, program, "sweep", NULL);
    GHashTableIter given;
    void *name, *values;
    for (g_hash_table_iter_init(&given, driver->options->given); g_hash_table_iter_next(&given, &name, &values);) {
        if (g_str_equal(name, "output"))
            continue;
        g_autofree char *option = g_strconcat("--", name, NULL);
        if (!values)
            g_strv_builder_add(builder, option);
        for (char **value = values; value && *value; value++)
            g_strv_builder_add_many(builder, option, *value, NULL);
    }
    g_strv_builder_add_many(builder, "--journal", driver->journal->folder, "--task", NULL);
    return g_strv_builder_end(builder);
}

bool driver_start(struct driver *driver, GError **error)
{
    g_autofree char *folder = driver_journal_folder(driver);
    if (!(driver->round.journal = driver->journal = journal_open(folder, error)))
        return false;
    driver->round.command = task_command(driver);
    const struct passes *passes = driver->sweep->passes;
    for (GTreeNode *node = passes ? g_tree_node_first(passes->refusals) : NULL; node; node = g_tree_node_next(node))
        console_say("%s is unavailable: %s", field_key(node), field_value(node));
    const struct scheduler *executor = driver->round.executor;
    return (!executor->recover || executor->recover(driver->journal, error)) && store_journal(driver, error);
}

GPtrArray *driver_missing(struct driver *driver, const GPtrArray *jobs, GError **error)
{
    g_autoptr(store) store = store_open(driver->sweep->repository, error);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (guint i = 0; store && i < jobs->len; i++) {
        const struct job *job = jobs->pdata[i];
        bool only_nodes_know = !driver->sweep->passes && options_flag(driver->options, "events") && !job->rerun;
        bool stored = false;
        if (!interrupt_check(error) || (!only_nodes_know && g_get_monotonic_time() < driver->round.limit &&
                                        !job_is_stored(driver->sweep, store, job, &stored, error)))
            return NULL;
        if (!stored)
            g_ptr_array_add(missing, jobs->pdata[i]);
    }
    return store ? g_steal_pointer(&missing) : NULL;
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
