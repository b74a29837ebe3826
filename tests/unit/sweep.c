#include "harness/app/sweep/follow.h"
#include "harness/app/sweep/rates.h"
#include "harness/app/sweep/task.h"
#include "harness/native/passes.h"
#include "harness/store/store.h"

#include <criterion/criterion.h>

static GPtrArray *numbered_commits(unsigned count)
{
    GPtrArray *commits = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < count; i++)
        g_ptr_array_add(commits, g_strdup_printf("%040u", i));
    return commits;
}

static unsigned position_of(const char *commit)
{
    return g_ascii_strtoull(commit, NULL, 10);
}

Test(sweep, a_plan_has_each_included_commit_once_and_pairs_it_with_the_one_before)
{
    g_autoptr(suite) suite = suite_new();
    for (unsigned count = 1; count < 40; count++) {
        for (unsigned every = 1; every < 12; every++) {
            g_autoptr(GPtrArray) commits = numbered_commits(count);
            struct sweep_plan plan = {.commits = commits, .every = every, .samples = true, .paired = true};
            g_autoptr(GPtrArray) jobs = plan_jobs(&plan, suite);
            const struct job *by_position[40] = {0};
            array_foreach (const struct job *job, jobs) {
                cr_assert_null(by_position[position_of(job->commit)]);
                by_position[position_of(job->commit)] = job;
            }
            const char *before = NULL;
            for (unsigned i = 0; i < count; i++) {
                cr_assert_eq(by_position[i] != NULL, plan_includes(&plan, i));
                cr_assert(!by_position[i] || !g_strcmp0(by_position[i]->old, before));
                before = by_position[i] ? by_position[i]->commit : before;
            }
        }
    }
}

/* Plays the measuring: commits from @culprit on are slow. Returns the number of rounds. */
static unsigned narrow_down(const struct sweep_plan *plan, struct clue *clue, unsigned culprit, const bool *broken)
{
    g_auto(follower) follower = {.plan = plan, .reruns = 1};
    g_autoptr(GArray) failures = g_array_new(FALSE, FALSE, sizeof(struct failure));
    for (unsigned rounds = 0;; rounds++) {
        g_autoptr(GArray) clues = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *clue), clue, 1);
        g_autoptr(GPtrArray) jobs = follower_next(&follower, clues, failures);
        if (!jobs->len)
            return rounds;
        unsigned position = position_of(((struct job *)jobs->pdata[0])->commit);
        cr_assert(clue->from < position && position < clue->to);
        if (broken[position])
            g_array_append_vals(failures, &(struct failure){position, "row", NULL}, 1);
        else
            *(position < culprit ? &clue->from : &clue->to) = position;
    }
}

Test(sweep, narrowing_leaves_only_broken_commits_beside_the_culprit)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(GPtrArray) commits = numbered_commits(65);
    struct sweep_plan plan = {.commits = commits, .every = 64, .counts = true, .samples = true};
    for (int trial = 0; trial < 300; trial++) {
        bool broken[65] = {0};
        for (unsigned i = 1; i < 64 && trial % 3; i++)
            broken[i] = g_rand_int_range(random, 0, 3) == 0;
        unsigned culprit = g_rand_int_range(random, 1, 65);
        struct clue clue = {"row", NULL, trial % 2 ? CLUE_COUNTS : CLUE_CONFIRMED_TIME, 0, 64, 1, false};
        unsigned rounds = narrow_down(&plan, &clue, culprit, broken);
        cr_assert(clue.from < culprit && culprit <= clue.to);
        for (unsigned i = clue.from + 1; i < clue.to; i++)
            cr_assert(broken[i]);
        cr_assert(trial % 3 || rounds == 6);
    }
}

Test(sweep, pairs_bridge_a_run_of_failures_once)
{
    g_autoptr(GPtrArray) commits = numbered_commits(9);
    struct sweep_plan plan = {.commits = commits, .every = 2, .samples = true, .paired = true};
    g_auto(follower) follower = {.plan = &plan, .reruns = 1};
    g_autoptr(GArray) clues = g_array_new(FALSE, FALSE, sizeof(struct clue));
    g_autoptr(GArray) failures = g_array_new(FALSE, FALSE, sizeof(struct failure));
    g_array_append_vals(failures, (struct failure[]){{2, "a", NULL}, {2, "b", NULL}, {4, "a", NULL}, {4, "b", NULL}},
                        4);
    g_autoptr(GPtrArray) jobs = follower_next(&follower, clues, failures);
    cr_assert_eq(jobs->len, 1);
    const struct job *job = jobs->pdata[0];
    cr_assert(position_of(job->old) == 0 && position_of(job->commit) == 6 && g_strv_length(job->benchmarks) == 2);
    g_autoptr(GPtrArray) later = follower_next(&follower, clues, failures);
    cr_assert_eq(later->len, 0);
}

Test(sweep, a_rate_skips_runs_that_would_divide_by_zero)
{
    g_autoptr(result) row = result_new("row");
    const double misses[] = {1, 0, 3}, branches[] = {4, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(misses); i++)
        result_add_sample(row, "branch-misses", misses[i], &(struct batch){0});
    for (size_t i = 0; i < G_N_ELEMENTS(branches); i++)
        result_add_sample(row, "branches", branches[i], &(struct batch){.pass = 1});
    rates_derive(row);
    const GArray *rate = result_series(row, "branch-miss-rate")->values;
    cr_assert(rate->len == 1 && g_array_index(rate, double, 0) == 0.25);
    cr_assert_null(result_series(row, "IPC"));
}

Test(sweep, a_multiplexed_event_becomes_absent)
{
    g_autoptr(passes) passes = passes_plan((char *[]){NULL}, 1, -1, NULL);
    g_autoptr(result) row = result_new("row");
    result_add_sample(row, "cycles", 100, &(struct batch){0})->running = 0.18;
    passes_finish(passes, row);
    cr_assert(!result_series(row, "cycles") && fields_get(row->absent, "cycles"));
}

Test(sweep, a_task_gets_every_byte_of_its_settings)
{
    g_autoptr(GTree) thresholds = fields_new();
    fields_set(thresholds, "Ir", "2%");
    struct context context = {
        .suite_path = "caf\xe9/it's.yaml",
        .globs = (char *[]){"a*", "", NULL},
        .measuring = {.counts = true,
                      .simulated = "cache",
                      .caches = {[CACHE_LL] = "1M,4,64"},
                      .variables = (char *[]){"A=\"1\n\\\xff", NULL},
                      .runs = 7,
                      .warm_ups = 2,
                      .cpu = -1,
                      .timeout = 0.1},
        .rules = {.thresholds = thresholds, .false_alarm_rate = 1e-12 / 3, .two_sided = true},
    };
    struct sweep_request request = {.events_per_pass = 3, .build_timeout = 60, .retry_failed = true};
    g_autofree char *text = task_encode(&context, &request);
    g_auto(task) task = {0};
    cr_assert(task_decode(text, &task));

    const struct measuring *how = &task.context.measuring;
    cr_assert_str_eq(task.context.suite_path, context.suite_path);
    cr_assert(g_strv_equal((const char **)task.context.globs, (const char **)context.globs));
    cr_assert_str_eq(how->variables[0], context.measuring.variables[0]);
    cr_assert(how->counts && !how->samples && !how->engine && how->cpu == -1 && how->timeout == 0.1);
    cr_assert(task.context.rules.false_alarm_rate == context.rules.false_alarm_rate && !task.request.events);
    g_autofree char *again = task_encode(&task.context, &task.request);
    cr_assert_str_eq(again, text);
    cr_assert_not(task_decode("(1, 2)", &(struct task){0}));
}
