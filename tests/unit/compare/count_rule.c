/* The rule for counts that vary, driven as the counting loop drives it, and the floors. */
#include "parsers/model/results_json.h"
#include "parsers/model/thresholds.h"
#include "tests/unit/compare/sides.h"

#define FEWEST_RUNS 10
#define BUDGET_RUNS 20
#define OVERTIME_RUNS 300

#define VARYING(median, least, most, runs)                                                                             \
    "{'name': 'a', 'stability': 'varies', 'count_runs': 10, 'counts': {'Ir': " #median                                 \
    "}, 'spread': {'Ir': {'min': " #least ", 'max': " #most runs "}}}"

static int compare_runs(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void add_run(struct result *row, int64_t value)
{
    struct count *count = result_count(row, "Ir");
    GArray *runs = count ? g_steal_pointer(&count->runs) : g_array_new(FALSE, FALSE, sizeof value);
    g_array_sort(g_array_append_val(runs, value), compare_runs);
    count = result_set_count(row, "Ir", g_array_index(runs, int64_t, runs->len / 2));
    count->min = g_array_index(runs, int64_t, 0);
    count->max = g_array_index(runs, int64_t, runs->len - 1);
    count->runs = runs;
    row->count_runs = runs->len;
    row->stability = STABILITY_VARIES;
}

/* How @trials comparisons end, where each run adds up to @noise to its work. */
static void simulate(unsigned trials, double ratio, double noise, unsigned *outcomes)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned trial = 0; trial < trials; trial++) {
        struct results *old = side_of("{'name': 'a'}"), *new = side_of("{'name': 'a'}");
        struct result *before = old->rows->pdata[0], *after = new->rows->pdata[0];
        for (unsigned runs = 1; runs <= OVERTIME_RUNS; runs++) {
            add_run(before, 1e7 * (1 + noise * g_rand_double(random)));
            add_run(after, 1e7 * (ratio + noise * g_rand_double(random)));
            if (runs >= FEWEST_RUNS && counts_settled(before, after, &(struct rules){0}, 1, runs >= BUDGET_RUNS))
                break;
        }
        g_autoptr(comparison) comparison = compare_sides(old, new, (struct rules){0});
        outcomes[comparison->verdict]++;
    }
    cr_log_info("%u at %.2fx with %g%% of noise: %u passed, %u regressed, %u undecided", trials, ratio, noise * 100,
                outcomes[OVERALL_PASS], outcomes[OVERALL_REGRESSED], outcomes[OVERALL_ERROR]);
}

Test(count_rule, noise_alone_is_no_regression_and_seldom_an_error)
{
    unsigned mild[OVERALL_ERROR + 1] = {0}, wild[OVERALL_ERROR + 1] = {0};
    simulate(1000, 1, 0.05, mild);
    simulate(200, 1, 0.4, wild);
    cr_assert_eq(mild[OVERALL_PASS], 1000);
    cr_assert_eq(wild[OVERALL_REGRESSED], 0);
    cr_assert_geq(wild[OVERALL_PASS], 180);
}

Test(count_rule, a_shift_inside_the_spread_is_found)
{
    unsigned outcomes[OVERALL_ERROR + 1] = {0};
    simulate(100, 1.2, 0.4, outcomes);
    cr_assert_geq(outcomes[OVERALL_REGRESSED], 98);
}

Test(count_rule, an_exact_count_is_compared_with_each_run_of_one_that_varies)
{
    for (unsigned runs = 8; runs <= 16; runs += 8) {
        struct results *new = side_of("{'name': 'a'}");
        for (unsigned i = 0; i < runs; i++)
            add_run(new->rows->pdata[0], 13000000 + i * 21000000 / (runs - 1));
        g_autoptr(comparison) comparison = compare_sides(
            side_of("{'name': 'a', 'stability': 'exact', 'counts': {'Ir': 6000000}}"), new, (struct rules){0});
        cr_assert_eq(comparison->verdict, runs == 8 ? OVERALL_ERROR : OVERALL_REGRESSED);
    }
}

Test(count_rule, stored_runs_decide_what_a_range_alone_cannot)
{
    g_autoptr(comparison) ranges =
        compare_rows(VARYING(1500, 1000, 1900, ""), VARYING(2500, 2000, 2900, ""), (struct rules){0});
    cr_assert_eq(ranges->verdict, OVERALL_ERROR);
    cr_assert_eq(row_at(ranges, 0)->verdict, VERDICT_INCONCLUSIVE);

    struct results *sides[2];
    for (int side = 0; side < 2; side++) {
        g_autoptr(results) live = side_of("{'name': 'a'}");
        for (int run = 0; run < 10; run++)
            add_run(live->rows->pdata[0], 1000 * (side + 1) + 100 * run);
        g_autoptr(json_t) stored = results_to_json(live);
        sides[side] = results_from_json(stored, NULL);
    }
    g_autoptr(comparison) runs = compare_sides(sides[0], sides[1], (struct rules){0});
    cr_assert_eq(runs->verdict, OVERALL_REGRESSED);
}

Test(count_rule, an_undecided_fall_is_an_error_only_where_a_fall_would_fail)
{
    const char *old = VARYING(2500, 2000, 2900, ""), *new = VARYING(1500, 1000, 1900, "");
    g_autoptr(comparison) usual = compare_rows(old, new, (struct rules){0});
    g_autoptr(comparison) two_sided = compare_rows(old, new, (struct rules){.two_sided = true});
    cr_assert_eq(usual->verdict, OVERALL_PASS);
    cr_assert_eq(two_sided->verdict, OVERALL_ERROR);
}

Test(count_rule, a_change_below_its_floor_does_not_count)
{
    static const struct {
        const char *metric, *threshold;
        int64_t old, new;
        enum verdict verdict;
    } cases[] = {
        {"alloc_bytes", NULL, 3, 14, VERDICT_UNCHANGED},   {"alloc_bytes", "5%", 14, 3, VERDICT_UNCHANGED},
        {"alloc_bytes", NULL, 0, 256, VERDICT_REGRESSED},  {"alloc_bytes", "0%", 3, 4, VERDICT_REGRESSED},
        {"Ir", NULL, 40, 49, VERDICT_UNCHANGED},           {"Ir", NULL, 40, 50, VERDICT_REGRESSED},
        {"est_cycles", NULL, 200, 420, VERDICT_UNCHANGED}, {"allocs", "1%", 0, 1, VERDICT_REGRESSED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct results *old = side_of("{'name': 'a'}"), *new = side_of("{'name': 'a'}");
        result_set_count(old->rows->pdata[0], cases[i].metric, cases[i].old);
        result_set_count(new->rows->pdata[0], cases[i].metric, cases[i].new);
        fields_set(((struct result *)new->rows->pdata[0])->thresholds, cases[i].metric, cases[i].threshold);
        g_autoptr(comparison) comparison = compare_sides(old, new, (struct rules){0});
        cr_assert_eq(row_at(comparison, 0)->verdict, cases[i].verdict, "case %zu", i);
    }
}

Test(count_rule, a_threshold_that_reads_like_an_amount_is_refused_unless_it_was_stored)
{
    g_autoptr(GTree) thresholds = fields_new();
    cr_assert_not(thresholds_set(thresholds, "Ir", "5000", NULL));
    cr_assert_not(thresholds_set(thresholds, "time", "100", NULL));
    cr_assert(thresholds_set(thresholds, "Ir", "5", NULL) && thresholds_set(thresholds, "allocs", "500%", NULL));
    cr_assert_eq(thresholds_get(thresholds, "Ir").fraction, 0.05);

    g_autoptr(results) stored = side_of("{'name': 'a', 'thresholds': {'Ir': '5000'}}");
    cr_assert_eq(thresholds_get(((struct result *)stored->rows->pdata[0])->thresholds, "Ir").fraction, 50);
}
