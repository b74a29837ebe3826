/* What only a gate asks for: acceptances, removals, two sides and drift. */
#include "parsers/model/thresholds.h"
#include "tests/unit/compare/sides.h"

#define ROW(count) "{'name': 'zip', 'counts': {'Ir': " #count "}}"
#define OTHER ", {'name': 'other', 'counts': {'Ir': 5}}"
#define BROKEN "{'name': 'zip', 'status': 'failed', 'error': 'the build failed'}"

static struct comparison *gate(struct results *old, struct results *new, struct rules rules,
                               struct acceptance acceptance)
{
    g_autoptr(GPtrArray) acceptances = g_ptr_array_new();
    if (acceptance.glob)
        g_ptr_array_add(acceptances, &acceptance);
    rules.gate = true;
    rules.acceptances = acceptances;
    return compare_sides(old, new, rules);
}

Test(gate_rules, a_trailer_accepts_only_what_it_names)
{
    static const struct {
        const char *old, *new;
        struct acceptance acceptance;
        enum verdict verdict;
        enum overall overall;
        const char *trailer;
    } cases[] = {
        {ROW(1000), ROW(1041), {0}, VERDICT_REGRESSED, OVERALL_REGRESSED, "Benchmark-Accept: zip Ir +5%"},
        {ROW(1000), ROW(1050), {"z*", "Ir", 0.05}, VERDICT_ACCEPTED, OVERALL_PASS, NULL},
        {ROW(1000), ROW(9000), {"zip", NULL, INFINITY}, VERDICT_ACCEPTED, OVERALL_PASS, NULL},
        {ROW(1000),
         ROW(1051),
         {"zip", "Ir", 0.05},
         VERDICT_REGRESSED,
         OVERALL_REGRESSED,
         "Benchmark-Accept: zip Ir +6%"},
        {ROW(1000),
         ROW(1020),
         {"zi", NULL, INFINITY},
         VERDICT_REGRESSED,
         OVERALL_REGRESSED,
         "Benchmark-Accept: zip Ir +3%"},
        {ROW(1000),
         ROW(1020),
         {"*", "time", INFINITY},
         VERDICT_REGRESSED,
         OVERALL_REGRESSED,
         "Benchmark-Accept: zip Ir +3%"},
        {ROW(1000), ROW(1020), {"*", "Ir", -0.5}, VERDICT_REGRESSED, OVERALL_REGRESSED, "Benchmark-Accept: zip Ir +3%"},
        {ROW(0), ROW(50), {"*", "Ir", 100}, VERDICT_REGRESSED, OVERALL_REGRESSED, "Benchmark-Accept: zip Ir"},
        {ROW(1000), ROW(1000), {"*", NULL, INFINITY}, VERDICT_UNCHANGED, OVERALL_PASS, NULL},
        {ROW(1000), ROW(200), {0}, VERDICT_IMPROVED, OVERALL_PASS, NULL},
        {ROW(1000), ROW(199), {0}, VERDICT_INCONCLUSIVE, OVERALL_REGRESSED, "Benchmark-Accept: zip Ir -81%"},
        {ROW(9000), ROW(1), {"*", "Ir", 2}, VERDICT_INCONCLUSIVE, OVERALL_REGRESSED, "Benchmark-Accept: zip Ir -100%"},
        {ROW(1000),
         ROW(50),
         {"*", "Ir", -0.9},
         VERDICT_INCONCLUSIVE,
         OVERALL_REGRESSED,
         "Benchmark-Accept: zip Ir -96%"},
        {ROW(1000),
         ROW(50),
         {"*", "time", -1},
         VERDICT_INCONCLUSIVE,
         OVERALL_REGRESSED,
         "Benchmark-Accept: zip Ir -96%"},
        {ROW(1000), ROW(50), {"*", "Ir", -0.96}, VERDICT_ACCEPTED, OVERALL_PASS, NULL},
        {ROW(1000), ROW(50), {"zip", NULL, INFINITY}, VERDICT_ACCEPTED, OVERALL_PASS, NULL},
        {BROKEN, ROW(1000), {0}, VERDICT_FAILED, OVERALL_ERROR, "Benchmark-Accept: zip"},
        {BROKEN, ROW(1000), {"*", NULL, 0.05}, VERDICT_FAILED, OVERALL_ERROR, "Benchmark-Accept: zip"},
        {BROKEN, ROW(1000), {"*", NULL, INFINITY}, VERDICT_ACCEPTED, OVERALL_PASS, NULL},
        {BROKEN, BROKEN, {"*", NULL, INFINITY}, VERDICT_FAILED, OVERALL_ERROR, NULL},
        {ROW(1000), BROKEN, {"*", NULL, INFINITY}, VERDICT_FAILED, OVERALL_ERROR, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(comparison) comparison =
            gate(side_of(cases[i].old), side_of(cases[i].new), (struct rules){0}, cases[i].acceptance);
        const struct row *row = row_at(comparison, 0);
        cr_assert_eq(row->verdict, cases[i].verdict, "case %zu", i);
        cr_assert_eq(comparison->verdict, cases[i].overall, "case %zu", i);
        cr_assert_eq(g_strcmp0(row->trailers->len ? row->trailers->pdata[0] : NULL, cases[i].trailer), 0, "case %zu",
                     i);
    }
}

Test(gate_rules, a_removal_fails_until_it_is_accepted)
{
    g_autoptr(comparison) refused =
        gate(side_of(ROW(1) OTHER), side_of(ROW(1)), (struct rules){0}, (struct acceptance){"*", "Ir", INFINITY});
    cr_assert_eq(refused->verdict, OVERALL_REGRESSED);
    cr_assert_eq(row_at(refused, 1)->verdict, VERDICT_REMOVED);
    g_autofree char *table = render(refused, "table");
    assert_contains(table, "\nBenchmark-Accept: other\n");

    g_autoptr(comparison) accepted =
        gate(side_of(ROW(1) OTHER), side_of(ROW(1)), (struct rules){0}, (struct acceptance){"other", NULL, INFINITY});
    cr_assert_eq(accepted->verdict, OVERALL_PASS);
    cr_assert_eq(row_at(accepted, 1)->verdict, VERDICT_ACCEPTED);
}

Test(gate_rules, a_two_sided_gate_stops_an_improvement)
{
    struct rules rules = {.two_sided = true};
    g_autoptr(comparison) refused = gate(side_of(ROW(1000)), side_of(ROW(700)), rules, (struct acceptance){0});
    cr_assert_eq(refused->verdict, OVERALL_REGRESSED);
    cr_assert_eq(row_at(refused, 0)->verdict, VERDICT_IMPROVED);
    cr_assert_str_eq(row_at(refused, 0)->trailers->pdata[0], "Benchmark-Accept: zip Ir -31%");

    g_autoptr(comparison) accepted =
        gate(side_of(ROW(1000)), side_of(ROW(700)), rules, (struct acceptance){"zip", "Ir", -0.31});
    cr_assert_eq(accepted->verdict, OVERALL_PASS);
}

Test(gate_rules, a_new_definition_may_not_drop_the_work_of_a_region)
{
#define REGION(count) ", {'name': 'zip', 'region': 'loop', 'counts': {'Ir': " #count "}}"
    static const struct {
        const char *redefined;
        enum overall overall;
    } cases[] = {
        {ROW(300) REGION(100), OVERALL_PASS},
        {ROW(1000) REGION(99), OVERALL_REGRESSED},
        {ROW(1000), OVERALL_REGRESSED},
        {ROW(1000) ", {'name': 'zip', 'region': 'loop', 'status': 'failed'}", OVERALL_ERROR},
        {"{'name': 'zip', 'clock_bound': true, 'counts': {'Ir': 1000}}", OVERALL_ERROR},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(results) redefined = side_of(cases[i].redefined);
        g_autoptr(comparison) comparison = gate(side_of(ROW(1000) REGION(500)), side_of(ROW(1000) REGION(500)),
                                                (struct rules){.redefined = redefined}, (struct acceptance){0});
        cr_assert_eq(comparison->verdict, cases[i].overall, "case %zu", i);
    }
}

static struct results *side_named(const char *name, int64_t instructions)
{
    struct results *side = side_of("");
    g_ptr_array_add(side->rows, result_new(name));
    result_set_count(side->rows->pdata[0], "Ir", instructions);
    return side;
}

Test(gate_rules, the_printed_trailer_accepts_its_row_whatever_the_name)
{
    static const char *const pieces[] = {"a", " ", "*",  "?",    "[", "]",  "\\", "'",    "\"",
                                         "#", "$", "\n", "\033", "é", "日", "-",  "\xff", "\xe2\x80\xae"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 500; i++) {
        g_autoptr(GString) name = g_string_new(NULL);
        for (int length = g_rand_int_range(random, 1, 6); length; length--)
            g_string_append(name, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        int64_t after = g_rand_int_range(random, 1011, 50000);
        g_autoptr(comparison) first =
            gate(side_named(name->str, 1000), side_named(name->str, after), (struct rules){0}, (struct acceptance){0});

        const char *trailer = row_at(first, 0)->trailers->pdata[0];
        g_autofree char *table = render(first, "table");
        assert_contains(table, trailer);
        g_auto(GStrv) words = NULL;
        cr_assert(g_shell_parse_argv(trailer, NULL, &words, NULL) && g_strv_length(words) == 4, "%s", trailer);
        struct acceptance pasted = {words[1], words[2], g_ascii_strtod(words[3], NULL) / 100};
        g_autoptr(comparison) second =
            gate(side_named(name->str, 1000), side_named(name->str, after), (struct rules){0}, pasted);
        cr_assert_eq(row_at(second, 0)->verdict, VERDICT_ACCEPTED, "%s", trailer);

        g_autoptr(result) bystander = result_new("bystander");
        cr_assert(!acceptance_names(&pasted, bystander) || strpbrk(name->str, "\xff\xe2"), "%s", trailer);
    }
}

/* The last of ten steps of 0.4%. */
static struct comparison *gate_with_drift(const char *limit, struct acceptance acceptance)
{
    g_autoptr(results) origin = side_of(ROW(10000));
    g_autofree char *key = result_key(origin->rows->pdata[0]);
    g_autoptr(GHashTable) origins = g_hash_table_new(g_str_hash, g_str_equal);
    struct drift_origin start = {origin->rows->pdata[0], "0123456789abcdef"};
    g_hash_table_insert(origins, key, &start);
    g_autoptr(GTree) limits = fields_new();
    fields_set(limits, "Ir", limit);
    return gate(side_of(ROW(10366)), side_of(ROW(10407)),
                (struct rules){.drift_origins = origins, .drift_thresholds = limits}, acceptance);
}

Test(gate_rules, drift_is_shown_without_failing)
{
    g_autoptr(comparison) comparison = gate_with_drift(NULL, (struct acceptance){0});
    cr_assert_eq(comparison->verdict, OVERALL_PASS);
    g_autofree char *table = render(comparison, "table");
    assert_contains(table, "+0.4%   +4.1% ");
    assert_contains(table, "Ir has drifted +4.1% since 0123456789ab\n");
}

Test(gate_rules, drift_past_its_threshold_fails_until_the_total_is_accepted)
{
    g_autoptr(comparison) within = gate_with_drift("5%", (struct acceptance){0});
    cr_assert_eq(within->verdict, OVERALL_PASS);

    g_autoptr(comparison) past = gate_with_drift("3%", (struct acceptance){"zip", "Ir", 0.01});
    cr_assert_eq(past->verdict, OVERALL_REGRESSED);
    g_autofree char *table = render(past, "table");
    assert_contains(table, "+0.4%   +4.1%! regressed");
    assert_contains(table, "Benchmark-Accept: zip Ir +5%");

    g_autoptr(comparison) accepted = gate_with_drift("3%", (struct acceptance){"zip", "Ir", 0.05});
    cr_assert_eq(accepted->verdict, OVERALL_PASS);
    cr_assert_eq(row_at(accepted, 0)->verdict, VERDICT_ACCEPTED);
}

Test(gate_rules, only_a_gated_count_past_its_threshold_is_worth_counting_again)
{
    g_autoptr(results) side = side_of("{'name': 'a', 'counts': {'Ir': 1000, 'D1mr': 1}},"
                                      "{'name': 'b', 'counts': {'Ir': 1010, 'D1mr': 9}},"
                                      "{'name': 'c', 'counts': {'Ir': 1011}}");
    struct result **rows = (struct result **)side->rows->pdata;
    cr_assert_not(counts_moved(rows[0], rows[1], &(struct rules){0}));
    cr_assert(counts_moved(rows[0], rows[2], &(struct rules){0}));
    cr_assert(counts_moved(rows[2], rows[0], &(struct rules){0}));
}
