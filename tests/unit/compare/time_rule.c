/* The rule for paired samples, driven as the timing loop drives it. */
#include "parsers/model/thresholds.h"
#include "tests/unit/compare/sides.h"

#include <stdio.h>
#include <stdlib.h>

#define MOST_PAIRS 300
#define OVERTIME_PAIRS 1500
#define SUITE_SIZE 20

/* A sanitizer makes the replay several times slower, and finds nothing in the later suites. */
#ifdef __SANITIZE_ADDRESS__
#define UNCHANGED_SUITES 200
#else
#define UNCHANGED_SUITES 10000
#endif

static const char *const time_metrics[] = {"wall_ns", "cpu_ns"};
static const char *const trace_names[] = {"gzip", "mem", "python", "sqlite"};

struct run {
    double times[G_N_ELEMENTS(time_metrics)];
};

struct replay {
    GArray *traces[G_N_ELEMENTS(trace_names)]; /* struct run */
    GRand *random;
};

static struct replay replay;

static void load_traces(void)
{
    const char *shared = getenv("SHARED_DIR");
    for (size_t i = 0; i < G_N_ELEMENTS(trace_names); i++) {
        g_autofree char *path = g_strdup_printf("%s/traces/%s.tsv", shared ? shared : "", trace_names[i]), *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, NULL))
            return;
        replay.traces[i] = g_array_new(FALSE, FALSE, sizeof(struct run));
        for (char *next = strchr(text, '\n'); next[strspn(next, "\n")];) {
            struct run run;
            for (size_t metric = 0; metric < G_N_ELEMENTS(time_metrics); metric++)
                run.times[metric] = g_ascii_strtod(next, &next);
            g_array_append_val(replay.traces[i], run);
        }
    }
    replay.random = g_rand_new_with_seed(1);
}

static void need_traces(void)
{
    load_traces();
    if (!replay.random)
        cr_skip_test("SHARED_DIR has no traces");
}

/* Consecutive runs from a random place in a trace form the pairs, each in random order. */
static void sample_from_trace(struct result *old, struct result *new, double slowdown)
{
    const GArray *trace = replay.traces[g_rand_int_range(replay.random, 0, G_N_ELEMENTS(trace_names))];
    unsigned next = g_rand_int_range(replay.random, 0, trace->len);
    for (int pairs = 0; pairs < OVERTIME_PAIRS; pairs++, next += 2) {
        unsigned swap = g_rand_boolean(replay.random);
        const struct run *before = &g_array_index(trace, struct run, (next + swap) % trace->len);
        const struct run *after = &g_array_index(trace, struct run, (next + !swap) % trace->len);
        for (size_t i = 0; i < G_N_ELEMENTS(time_metrics); i++)
            add_pair(old, new, time_metrics[i], NULL, before->times[i], after->times[i] * slowdown);
        if ((pairs + 1 < MOST_PAIRS ? pairs_settled : pairs_settled_in_overtime)(old, new, &(struct rules){0},
                                                                                 SUITE_SIZE))
            return;
    }
}

/* Adds the verdicts of @suites suites to @tally, and says what they were. Returns how many suites were errors. */
static unsigned replay_suites(unsigned suites, double slowdown, unsigned *tally)
{
    double pairs = 0;
    unsigned errors = 0;
    for (unsigned suite = 0; suite < suites; suite++) {
        struct results *old = results_new(), *new = results_new();
        for (int i = 0; i < SUITE_SIZE; i++) {
            const char name[] = {'a' + i, 0};
            g_ptr_array_add(old->rows, result_new(name));
            g_ptr_array_add(new->rows, result_new(name));
            sample_from_trace(old->rows->pdata[i], new->rows->pdata[i], slowdown);
        }
        g_autoptr(comparison) comparison = comparison_new(old, new, &(struct rules){0}, NULL);
        errors += comparison->verdict == OVERALL_ERROR;
        for (int i = 0; i < SUITE_SIZE; i++) {
            tally[row_at(comparison, i)->verdict]++;
            pairs += row_change(row_at(comparison, i), "wall_ns")->pairs;
        }
    }
    cr_log_info(
        "%u suites at %.2fx: %u regressed, %u improved, %u unchanged, %u inconclusive; %.1f pairs each; %u errors",
        suites, slowdown, tally[VERDICT_REGRESSED], tally[VERDICT_IMPROVED], tally[VERDICT_UNCHANGED],
        tally[VERDICT_INCONCLUSIVE], pairs / suites / SUITE_SIZE, errors);
    return errors;
}

Test(time_rule, recorded_noise_raises_no_alarm, .init = need_traces)
{
    enum { SUITES = UNCHANGED_SUITES };
    unsigned tally[VERDICT_FAILED + 1] = {0};
    cr_assert_eq(replay_suites(SUITES, 1, tally), 0);
    cr_assert_eq(tally[VERDICT_REGRESSED], 0);
    cr_assert_geq(tally[VERDICT_UNCHANGED], 0.99 * SUITES * SUITE_SIZE);
}

Test(time_rule, ten_percent_is_caught_in_recorded_noise, .init = need_traces)
{
    enum { SUITES = 500 };
    unsigned tally[VERDICT_FAILED + 1] = {0};
    replay_suites(SUITES, 1.1, tally);
    cr_assert_geq(tally[VERDICT_REGRESSED], 0.99 * SUITES * SUITE_SIZE);
}

struct trial {
    unsigned pairs;
    enum verdict verdict;
};

/* Samples until the rule is settled. The machine gets @load times slower from the fourth pair on. */
static struct trial run_trial(double ratio, double noise, double load, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct results *old = side_of("{'name': 'a'}"), *new = side_of("{'name': 'a'}");
    struct trial trial = {0};
    do {
        double time = trial.pairs < 3 ? 1e6 : 1e6 * load;
        add_pair(old->rows->pdata[0], new->rows->pdata[0], "wall_ns", NULL, time * (1 + noise * g_rand_double(random)),
                 time * ratio * (1 + noise * g_rand_double(random)));
    } while (++trial.pairs < MOST_PAIRS &&
             !pairs_settled(old->rows->pdata[0], new->rows->pdata[0], &(struct rules){0}, 1));
    g_autoptr(comparison) comparison = compare_sides(old, new, (struct rules){0});
    trial.verdict = row_at(comparison, 0)->verdict;
    return trial;
}

Test(time_rule, sampling_stops_as_soon_as_it_is_sure)
{
    static const struct {
        double ratio;
        struct trial expected;
    } cases[] = {
        {1, {8, VERDICT_UNCHANGED}},     {1.04, {8, VERDICT_UNCHANGED}}, {0.97, {8, VERDICT_UNCHANGED}},
        {1.05, {14, VERDICT_REGRESSED}}, {2, {14, VERDICT_REGRESSED}},   {0.9, {14, VERDICT_IMPROVED}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct trial trial = run_trial(cases[i].ratio, 0, 1, 0);
        cr_assert_eq(trial.verdict, cases[i].expected.verdict, "at %g", cases[i].ratio);
        cr_assert_eq(trial.pairs, cases[i].expected.pairs, "at %g", cases[i].ratio);
    }
}

Test(time_rule, a_settled_verdict_is_never_inconclusive)
{
    unsigned settled = 0;
    for (guint32 seed = 0; seed < 200; seed++) {
        struct trial trial = run_trial(0.85 + 0.0015 * seed, 0.3, 1, seed);
        settled += trial.pairs < MOST_PAIRS;
        cr_assert(trial.pairs == MOST_PAIRS || trial.verdict != VERDICT_INCONCLUSIVE, "seed %u", seed);
    }
    cr_assert_gt(settled, 100);
}

Test(time_rule, load_that_starts_midway_is_no_regression)
{
    for (guint32 seed = 0; seed < 50; seed++) {
        enum verdict verdict = run_trial(1, 0.2, 3, seed).verdict;
        cr_assert(verdict == VERDICT_UNCHANGED || verdict == VERDICT_INCONCLUSIVE, "seed %u", seed);
    }
}

Test(time_rule, pairs_needed_follow_the_number_of_tests_and_the_confidence)
{
    g_autoptr(results) side = side_of("{'name': 'a', 'samples': {'wall_ns': [1], 'cpu_ns': [1], 'sys_ns': [1]}},"
                                      "{'name': 'b', 'gate': false}, {'name': 'c', 'thresholds': {'time': 'off'}}");
    cr_assert_eq(pairs_needed(side->rows->pdata[0], &(struct rules){0}, 1), 15);
    cr_assert_eq(pairs_needed(side->rows->pdata[0], &(struct rules){0}, 20), 20);
    cr_assert_eq(pairs_needed(side->rows->pdata[0], &(struct rules){.false_alarm_rate = 0.1}, 1), 8);
    cr_assert_eq(pairs_needed(side->rows->pdata[1], &(struct rules){0}, 1), 0);
    cr_assert_eq(pairs_needed(side->rows->pdata[2], &(struct rules){0}, 1), 0);
}

/* Ten pairs on a fast machine and nine on a slow one, all 20% slower: neither is enough alone. */
static struct comparison *compare_on_two_machines(const char *second_class)
{
    struct results *old = side_of("{'name': 'a'}"), *new = side_of("{'name': 'a'}");
    for (int i = 0; i < 19; i++)
        add_pair(old->rows->pdata[0], new->rows->pdata[0], "wall_ns", i % 2 ? "slow" : "fast", i % 2 ? 500e3 : 100e3,
                 i % 2 ? 600e3 : 120e3);
    for (int i = 0; i < 2; i++) {
        GTree *machine = fields_new();
        fields_set(machine, "class", i ? second_class : "x");
        g_hash_table_insert(new->machines, g_strdup(i ? "slow" : "fast"), machine);
    }
    return compare_sides(old, new, (struct rules){0});
}

Test(time_rule, ratios_are_pooled_within_a_class_but_times_never_are)
{
    g_autoptr(comparison) alike = compare_on_two_machines("x"), unlike = compare_on_two_machines("y");
    const struct change *pooled = row_change(row_at(alike, 0), "wall_ns");
    cr_assert_eq(pooled->pairs, 19);
    cr_assert_eq(pooled->verdict, VERDICT_REGRESSED);
    cr_assert(pooled->old.high == 100e3 && pooled->new.high == 120e3);
    cr_assert_eq(row_change(row_at(unlike, 0), "wall_ns")->pairs, 10);
    cr_assert_eq(row_at(unlike, 0)->verdict, VERDICT_INCONCLUSIVE);
}

Test(time_rule, regions_share_only_their_own_benchmarks_risk)
{
    const char *rows = "{'name': 'a'}, {'name': 'b'}, {'name': 'b', 'region': 'x'}";
    struct results *old = side_of(rows), *new = side_of(rows);
    for (guint row = 0; row < old->rows->len; row++)
        for (unsigned i = 0; i < fewest_sure_votes(DEFAULT_FALSE_ALARM_RATE / 2); i++)
            add_pair(old->rows->pdata[row], new->rows->pdata[row], "wall_ns", NULL, 100e3, 200e3);
    cr_assert(pairs_settled(old->rows->pdata[0], new->rows->pdata[0], &(struct rules){0}, 2));
    cr_assert_not(pairs_settled(old->rows->pdata[2], new->rows->pdata[2], &(struct rules){0}, 2 * 2));

    g_autoptr(comparison) comparison = compare_sides(old, new, (struct rules){0});
    cr_assert_eq(row_at(comparison, 0)->verdict, VERDICT_REGRESSED);
    cr_assert_eq(row_at(comparison, 2)->verdict, VERDICT_INCONCLUSIVE);
}
