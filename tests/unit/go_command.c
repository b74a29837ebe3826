#include "harness/frameworks/go_command.h"

#include <criterion/criterion.h>

static void expect_words(const GPtrArray *words, const char *expected)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    array_foreach (const char *word, words)
        g_string_append_printf(joined, "%s%s", joined->len ? " " : "", word);
    cr_expect_str_eq(joined->str, expected);
}

Test(go_command, flags_go_where_go_would_send_them)
{
    g_auto(GStrv) words = g_strsplit(
        "env A=1 go test -C sub -run ^$ -tags fast ./a --bench=Sort -count 5 -race ./b -benchmem -size 3 -short", " ",
        -1);
    g_auto(go_command) command = go_command_parse(words);
    expect_words(command.go, "env A=1 go");
    expect_words(command.building, "-tags=fast -race=true");
    expect_words(command.packages, "./a ./b");
    expect_words(command.running, "-test.bench=Sort -size 3 -test.short=true");
    cr_expect_str_eq(command.folder, "sub");
}

Test(go_command, a_program_that_is_built_stays_the_command)
{
    g_auto(go_command) command = go_command_parse((char *[]){"./a.test", "-test.bench", ".", "-test.v", NULL});
    expect_words(command.go, "");
    expect_words(command.running, "./a.test -test.bench=.");
}

Test(go_command, a_pattern_is_not_split_inside_brackets)
{
    g_auto(GStrv) parts = go_pattern_split("a[/]b/(c/d)\\//", '/');
    cr_expect(g_strv_equal((const char **)parts, (const char *[]){"a[/]b", "(c/d)\\/", "", NULL}));
}

static char *random_name(GRand *random)
{
    static const char *const letters[] = {"a", "b", "]", "^", "\\", "é"};
    GString *name = g_string_new(NULL);
    for (int length = g_rand_int_range(random, 1, 4); length--;)
        g_string_append(name, letters[g_rand_int_range(random, 0, G_N_ELEMENTS(letters))]);
    return g_string_free(name, FALSE);
}

Test(go_command, a_pattern_of_exceptions_matches_just_the_other_names)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 50; round++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
        for (int i = 0; i <= round % 8; i++)
            g_ptr_array_add(names, random_name(random));
        g_autofree char *pattern = go_pattern_except(names);
        for (int i = 0; i < 100; i++) {
            g_autofree char *name = random_name(random);
            cr_assert_neq(g_regex_match_simple(pattern, name, 0, 0),
                          g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL), "%s in %s", name, pattern);
        }
    }
}
