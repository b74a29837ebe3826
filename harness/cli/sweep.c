#include "harness/cli/command.h"
#include "harness/cli/console.h"
#include "harness/cli/sweep_driver.h"

/* The rest of a budget is for narrowing and confirming, without which the page could name no commit. */
#define FIRST_ROUND_SHARE 0.75

static bool read_shard(const char *text, struct sweep_plan *plan, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    guint64 shard, shards;
    if (g_strv_length(parts) != 2 || !g_ascii_string_to_unsigned(parts[1], 10, 1, PLAN_MAX_SHARDS, &shards, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, shards, &shard, NULL))
        return fail(error, ERROR_INPUT, "--shard takes I/N with I from 1 to N and N up to %d, such as 2/3, not '%s'",
                    PLAN_MAX_SHARDS, text);
    plan->shard = shard;
    plan->shards = shards;
    plan->paired = true;
    return true;
}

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

static int run(struct options *options, GError **error)
{
    if (options_flag(options, "task"))
        return sweep_run_task(options, error) ? EXIT_PASS : EXIT_NOT_MEASURED;
    g_autoptr(driver) driver = driver_new(options, error);
    const char *shard = options_text(options, "shard");
    if (!driver || (shard && !(read_shard(shard, &driver->plan, error) &&
                               output_check_formats(options->output, WORDS("table", "json"), error))))
        return EXIT_BAD_INPUT;
    const struct sweep *sweep = driver->sweep;
    struct sweep_plan *plan = &driver->plan;
    if (!(plan->commits = plan_commits(sweep->repository, options_text(options, "revs"), plan->every, error)))
        return EXIT_BAD_INPUT;
    if (sweep_suite_is_edited(sweep))
        console_say("each commit has its own build and benchmarks; of your edits to %s, only variants apply",
                    sweep->suite_file);

    g_autoptr(GPtrArray) jobs = plan_jobs(plan, sweep->suite);
    if (options_flag(options, "dry-run"))
        return sweep_print_plan(driver, jobs, error) ? EXIT_PASS : EXIT_NOT_MEASURED;
    if (!driver_start(driver, error) || !measure_plan(driver, jobs, error))
        return EXIT_NOT_MEASURED;
    return plan->shards ? driver_report_shard(driver, jobs, error) : driver_report(driver, error);
}

const struct command sweep_command = {
    .name = "sweep",
    .summary = "Nightly: measure many commits, and say which changed what",
    .help = "Examples:\n"
            "  benchgrind sweep --revs v1.0..main --every 10 -o night.html\n"
            "  benchgrind sweep --budget 6h --events 'L2_RQSTS:*' --executor slurm\n"
            "  benchgrind sweep --shard 2/3 -o shard-2.json\n",
    .option_sets = OPTIONS_SUITE | OPTIONS_MEASURE | OPTIONS_VERDICT | OPTIONS_OUTPUT,
    .own_options =
        (const struct option[]){
            {"revs", 0, "A..B", "These commits, with A (default: the last " G_STRINGIFY(PLAN_DEFAULT_COMMITS) ")"},
            {"every", 0, "N", "Only every Nth commit; steps are still narrowed to one"},
            {"events", 0, "NAMES", "Names or globs with commas, or none (default: generic hardware events)"},
            {"events-per-pass", 0, "N", "At most this many at once (default: as many as fit)"},
            {"shard", 0, "I/N", "Only this share of the jobs, for 'merge' to join"},
            {"dry-run", 0, NULL, "Print the plan and stop"},
            {"task", 0, "I", "For executors: run this job of the journal's round"},
            DRIVER_OPTIONS},
    .run = run,
};
