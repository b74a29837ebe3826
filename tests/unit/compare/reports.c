/* Properties of reports over random sides. */
#include "compare/report/text.h"
#include "compare/verdict/culprit.h"
#include "compare/wording.h"
#include "tests/unit/compare/sides.h"

#define ROUNDS 150

static bool one_in(GRand *random, int chances)
{
    return !g_rand_int_range(random, 0, chances);
}

static double random_amount(GRand *random, double usual)
{
    return one_in(random, 15) ? 0 : usual * (one_in(random, 10) ? 1e4 : 1) * g_rand_double_range(random, 0.9, 1.1);
}

static struct result *random_result(GRand *random, const char *name)
{
    struct result *result = result_new(name);
    struct batch origin = {.pair = one_in(random, 4) ? NULL : "pair"};
    int runs = g_rand_int_range(random, 1, 25);
    for (size_t i = 0; i < metric_count; i++) {
        double amount = random_amount(random, 1e6);
        if (one_in(random, 4))
            continue;
        if (metrics[i].kind == METRIC_COUNT)
            result_set_count(result, metrics[i].name, amount)->max += one_in(random, 5) * 1000;
        for (int run = 0; metrics[i].kind == METRIC_SAMPLE && run < runs; run++)
            result_add_sample(result, metrics[i].name, round(amount * g_rand_double_range(random, 1, 1.05)) / 4,
                              &origin)
                ->running = one_in(random, 10) ? 0.5 : 1;
    }
    result->clock_bound = one_in(random, 10);
    result->gates = !one_in(random, 10);
    if (one_in(random, 10))
        result_add_cause(result, "threads");
    if (one_in(random, 10))
        fields_set(result->absent, one_in(random, 2) ? ALL_COUNTS : "allocs", "no\033[2J reason");
    if (one_in(random, 10)) {
        result_fail(result, STATUS_FAILED, "it crashed");
        result->stderr_tail = g_strdup("\033]0;title\a\r\n```\xff");
    }
    return result;
}

static struct comparison *random_comparison(guint32 seed)
{
    static const char *const names[] = {
        "first", "a name that is far too long for any table to hold in one piece, 日本語", "\033[31m\xff\n", "b"};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct results *sides[] = {results_new(), results_new()};
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++)
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
            if (!i || !one_in(random, 5))
                g_ptr_array_add(sides[side]->rows, random_result(random, names[i]));
    struct rules rules = {.strict = one_in(random, 3),
                          .gate = one_in(random, 2),
                          .two_sided = one_in(random, 3),
                          .gate_stored_times = one_in(random, 2)};
    struct comparison *comparison = compare_sides(sides[0], sides[1], rules);
    comparison_add_remark(comparison, "a remark");
    struct culprit *culprit = culprit_new("match", "Ir", 600, 700);
    culprit->calls[OLD] = seed % 2 ? 10 : NAN;
    culprit->calls[NEW] = seed % 2 ? 12 : NAN;
    struct culprit_line line = {g_strdup("a.c"), {seed % 3, 4}, g_strdup("copy();"), NULL, g_strdup("malloc"), true,
                                {5, 95}};
    g_array_append_val(culprit->lines, line);
    g_ptr_array_add(row_at(comparison, 0)->functions, culprit);
    return comparison;
}

Test(reports, a_saved_comparison_renders_as_the_live_one_did)
{
    g_autofree char *list = format_list();
    g_auto(GStrv) names = g_strsplit(list, ", ", -1);
    for (guint32 seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(comparison) live = random_comparison(seed);
        g_autofree char *text = render(live, "json");
        g_autoptr(json_t) root = json_loads(text, 0, NULL);
        g_autoptr(comparison) saved = comparison_from_json(root, NULL);
        cr_assert(saved && saved->verdict == live->verdict, "seed %u", seed);

        struct report_options options = {.detail = seed % 2};
        for (char **name = names; *name; name++) {
            const struct format *format = format_by_name(*name, NULL);
            g_autofree char *before = report_comparison(format, live, &options);
            g_autofree char *after = report_comparison(format, saved, &options);
            size_t same = 0;
            while (before[same] && before[same] == after[same])
                same++;
            cr_assert_eq(before[same], after[same], "seed %u as %s: %.80s", seed, *name, before + same - MIN(same, 40));
        }
    }
}

static void assert_readable(const char *text, bool must_fit)
{
    cr_assert(g_utf8_validate(text, -1, NULL));
    cr_assert_not(strpbrk(text, "\033\a\r"), "%s", text);
    cr_assert_not(g_regex_match_simple("\\b(nan|inf)\\b", text, G_REGEX_CASELESS, 0), "%s", text);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; must_fit && *line; line++)
        cr_assert(text_width(*line) <= PAGE_WIDTH || g_str_has_prefix(*line, "Benchmark-Accept"), "%s\n%s", *line,
                  text);
}

Test(reports, every_table_fits_the_page_and_is_harmless)
{
    for (guint32 seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(comparison) comparison = random_comparison(seed);
        const struct format *format = format_by_name("table", NULL);
        struct report_options options = {.detail = seed % 2};
        g_autofree char *compared = report_comparison(format, comparison, &options);
        g_autofree char *measured = report_results(format, comparison->new, &options);
        assert_readable(compared, !options.detail);
        assert_readable(measured, true);
    }
}

Test(reports, functions_are_listed_under_the_table_and_saved)
{
    g_autoptr(comparison) comparison = random_comparison(1);
    g_autofree char *table = render(comparison, "table"), *markdown = render(comparison, "markdown");
    assert_contains(table, "+100  +16.7%  match (10 -> 12 calls)");
    assert_contains(markdown, "+90          * a.c:4 in malloc | copy();");

    g_autofree char *text = render(comparison, "json");
    g_autoptr(json_t) root = json_loads(text, 0, NULL);
    int instructions = 0, calls = 0;
    json_unpack(root, "{s[{s[{s{si}s{si}}]}]}", "benchmarks", "functions", "Ir", "new", &instructions, "calls", "old",
                &calls);
    cr_assert(instructions == 700 && calls == 10);
}

Test(reports, colour_comes_only_on_request_and_moves_nothing)
{
    g_autoptr(comparison) comparison =
        compare_rows("{'name': 'a', 'counts': {'Ir': 100}}", "{'name': 'a', 'counts': {'Ir': 200}}", (struct rules){0});
    g_autofree char *plain = render(comparison, "table");
    g_autofree char *coloured =
        report_comparison(format_by_name("table", NULL), comparison, &(struct report_options){.colour = true});
    assert_contains(coloured, "\033[1;31mregressed\033[0m");
    g_autoptr(GRegex) codes = g_regex_new("\033\\[[0-9;]*m", 0, 0, NULL);
    g_autofree char *stripped = g_regex_replace_literal(codes, coloured, -1, 0, "", 0, NULL);
    cr_assert_str_eq(stripped, plain);
}

Test(reports, numbers_round_into_the_next_unit)
{
    struct {
        char *text;
        const char *expected;
    } cases[] = {
        {number_exact(-123456), "-123,456"},
        {number_exact(5000005), "5,000,005"},
        {number_brief(999, UNIT_EVENTS), "999"},
        {number_brief(999999, UNIT_EVENTS), "1.000M"},
        {number_brief(101200331, UNIT_NANOSECONDS), "101.2 ms"},
        {number_brief(0.25, UNIT_NANOSECONDS), "0.25 ns"},
        {number_brief(1536, UNIT_BYTES), "1.500 KiB"},
        {number_percent(-0.0001), "0.0%"},
        {number_percent(0.041), "+4.1%"},
        {number_percent(11), "12x"},
        {number_percent(54320), "54,321x"},
        {number_percent(1634567), "1,600,000x"},
        {number_exact(-1234567), "-1,234,567"},
        {number_plain(-0.0), "0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        cr_expect_str_eq(cases[i].text, cases[i].expected);
        g_free(cases[i].text);
    }
}
