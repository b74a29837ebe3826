#include "parsers/model/quantity.h"
#include "parsers/model/thresholds.h"
#include "parsers/suite/command_line.h"
#include "parsers/suite/reader.h"

#include <criterion/criterion.h>
#include <string.h>

#define ONE(rest) "benchmarks:\n  - name: a\n    " rest "\n"

static struct suite *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    struct suite *suite = suite_parse("s.yaml", text, strlen(text), &error);
    cr_assert(suite, "%s", error ? error->message : "");
    return suite;
}

static void expect_refusal(const char *text, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(suite) suite = suite_parse("s.yaml", text, strlen(text), &error);
    cr_assert_null(suite, "accepted: %.200s", text);
    cr_expect(strstr(error->message, message), "'%s' lacks '%s'", error->message, message);
}

static struct benchmark *nth(const struct suite *suite, guint index)
{
    cr_assert_lt(index, suite->benchmarks->len);
    return suite->benchmarks->pdata[index];
}

Test(suite, mistakes_are_named_with_their_line)
{
    static const char *const cases[][2] = {
        {ONE("comand: x"), "s.yaml:3: unknown key 'comand'; did you mean 'command'?"},
        {ONE("command: x\n    command: y"), "s.yaml:4: repeated key 'command'"},
        {ONE("command: x\n    Command: y"), "s.yaml:4: repeated key 'Command'"},
        {ONE("command: x | y"), "s.yaml:3: '|' needs a shell: add 'shell: true'"},
        {ONE("command: x >y"), "'>' needs a shell"},
        {ONE("command: x && y"), "'&&' needs a shell"},
        {ONE("command: x $(y)"), "'$(' needs a shell"},
        {ONE("command: A=1 x"), "setting A in front"},
        {ONE("command: |\n      x\n      y"), "several lines"},
        {ONE("command: x 'y"), "s.yaml:3: cannot split"},
        {ONE("command: []"), "the command is empty"},
        {ONE("stdin: x"), "s.yaml:2: this benchmark has no 'command'"},
        {ONE("command: x\n  - {name: a, command: y}"), "s.yaml:4: two benchmarks are named 'a'"},
        {ONE("command: x ${levle}\n    params: {level: 1}"), "did you mean 'level'?"},
        {ONE("command: x\n    params: {level: []}"), "has no values"},
        {ONE("command: x\n    exit: 256"), "not an exit status"},
        {ONE("command: x\n    gate: maybe"), "s.yaml:4: unknown gate setting 'maybe'"},
        {ONE("command: x\n    cpus: 65"), "'cpus' is a whole number from 1 to 64"},
        {ONE("command: x\n    per: 0"), "'per' is a whole number"},
        {ONE("command: x\n    server: a | b"), "sh -c"},
        {ONE("command: x\n    timeout: 1,5s"), "decimal comma"},
        {ONE("command: x\n    thresholds: {Ir: 0,5%}"), "decimal comma"},
        {ONE("command: x\n    thresholds: {Ir: 1, ir: 2}"), "repeated key 'ir'"},
        {ONE("command: x\n    thresholds: {time: 0}"), "above 0%"},
        {ONE("command: x\n    thresholds: {Ir: -1}"), "not a percentage"},
        {ONE("command: caf\xe9"), "s.yaml:3: "},
        {"benchmarks:\n\t- name: a\n", "s.yaml:2: YAML cannot be indented with a tab"},
        {ONE("command: x") "---\nbuild: y\n", "second document"},
        {"benchmarks:\n  - name:\xC2\xA0x\n    command: x\n", "no-break space"},
        {"benchmarks: []\n", "needs a list of 'benchmarks'"},
        {"# nothing\n", "is empty"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_refusal(cases[i][0], cases[i][1]);
}

Test(suite, a_file_reads_the_same_however_it_was_saved)
{
    g_autoptr(suite) clean = parse("thresholds: {Ir: 5%}\n" ONE("command: x y\n    timeout: 90s"));
    g_autoptr(suite) saved = parse("\xEF\xBB\xBF\r\nThresholds:\r\n  IR: 5 %\r\n\r\nBENCHMARKS:\r\n- Name: a  \r\n"
                                   "  Command: x  y\r\n  Timeout: 1m30s\r\n  Shell: No\r\n");
    g_autofree char *expected = benchmark_digest(nth(clean, 0)), *actual = benchmark_digest(nth(saved, 0));
    cr_expect_str_eq(actual, expected);
    cr_expect_eq(nth(saved, 0)->timeout, 90);
    cr_expect_null(fields_difference(nth(saved, 0)->thresholds, nth(clean, 0)->thresholds));
}

Test(suite, parameters_multiply_and_always_reach_the_name)
{
    g_autoptr(suite) suite = parse("benchmarks:\n- name: z-${level}\n  command: z -${level} ${mode}\n"
                                   "  params: {level: [1, 6], mode: [-a -b, '']}\n");
    cr_expect_eq(suite->benchmarks->len, 4);
    cr_expect_str_eq(nth(suite, 2)->name, "z-6:mode=-a -b");
    cr_expect(g_strv_equal((const char **)nth(suite, 2)->arguments, (const char *[]){"z", "-6", "-a", "-b", NULL}));
    cr_expect_eq(g_strv_length(nth(suite, 3)->arguments), 2);
}

Test(suite, anchors_and_merges_share_settings)
{
    g_autoptr(suite) suite = parse("x-usual: &usual {command: x, timeout: 5s}\n"
                                   "benchmarks: [{<<: *usual, name: a}, {name: b, timeout: 7s, <<: *usual}]\n");
    cr_expect_eq(nth(suite, 0)->timeout, 5);
    cr_expect_eq(nth(suite, 1)->timeout, 7);
    cr_expect_str_eq(nth(suite, 1)->command, "x");
}

Test(suite, the_nearer_threshold_wins)
{
    g_autoptr(suite) suite =
        parse("thresholds: {wall_ns: 2, D1mr: 9}\n" ONE("command: x\n    thresholds: {time: 20, Ir: off}"));
    GTree *thresholds = nth(suite, 0)->thresholds;
    cr_expect_eq(thresholds_get(thresholds, "wall_ns").fraction, 0.2);
    cr_expect(thresholds_get(thresholds, "cycles").gates && !thresholds_get(thresholds, "cycles").named);
    cr_expect(thresholds_get(thresholds, "D1mr").named);
    cr_expect_not(thresholds_get(thresholds, "Ir").gates);
    cr_expect_eq(thresholds_get(thresholds, "est_cycles").fraction, 0.03);
}

Test(suite, limits_are_enforced)
{
    g_autofree char *brackets = g_strnfill(1000000, '[');
    expect_refusal(brackets, "nested deeper than the limit");
    expect_refusal("x-a: &a [1, 2, 3, 4, 5, 6, 7, 8, 9, 0]\n" ONE(
                       "command: x\n    params: {a: *a, b: *a, c: *a, d: *a, e: *a, f: *a}"),
                   "more benchmarks than the limit");
    expect_refusal("benchmarks: [&a {<<: *a}]", "merges are nested deeper");

    g_autoptr(GString) bomb = g_string_new("x-0: &a0 {command: x}\n");
    for (int i = 1; i < 20; i++)
        g_string_append_printf(bomb, "x-%d: &a%d {<<: [*a%d, *a%d, *a%d, *a%d]}\n", i, i, i - 1, i - 1, i - 1, i - 1);
    expect_refusal(g_string_append(bomb, "benchmarks: [*a19]\n")->str, "expand to more than the limit");
}

Test(suite, durations_read_as_people_type_them)
{
    static const struct {
        const char *text;
        double seconds;
    } cases[] = {{"90", 90},      {"90 s", 90},   {"1m30s", 90}, {"1M 30S", 90}, {"1.5h", 5400},
                 {"250ms", 0.25}, {"2 min", 120}, {"", 0},       {"0", 0},       {"-1s", 0},
                 {"1m30", 0},     {"nan", 0},     {"s", 0},      {"1y", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double seconds = 0;
        cr_expect_eq(duration_parse(cases[i].text, &seconds, NULL), cases[i].seconds > 0, "%s", cases[i].text);
        cr_expect_eq(seconds, cases[i].seconds, "%s", cases[i].text);
    }
}

static char *random_word(GRand *random)
{
    static const char alphabet[] = "ab '\"\\$`|&;<>(){}*#=\t\n";
    char *word = g_strnfill(g_rand_int_range(random, 0, 8), '?');
    for (char *at = word; *at; at++)
        *at = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
    return word;
}

Test(suite, any_text_survives_as_an_argument_and_as_a_quoted_parameter)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        g_autofree char *word = random_word(random);
        const char *expected[] = {"x", word, word, NULL};
        g_autoptr(GTree) params = fields_new();
        fields_set(params, "p", word);
        g_autofree char *joined = command_join((char **)expected);
        g_autofree char *expanded = params_expand("x \"${p}\" '${p}'", params, EXPAND_COMMAND, NULL);
        g_auto(GStrv) from_joined = command_split(joined, "", NULL), from_expanded = command_split(expanded, "", NULL);
        cr_assert(from_joined && g_strv_equal((const char **)from_joined, expected), "%s", joined);
        cr_assert(from_expanded && g_strv_equal((const char **)from_expanded, expected), "%s", expanded);
    }
}
