#include "harness/process/secrets.h"

#include "harness/process/ending.h"
#include "harness/process/scratch.h"
#include "parsers/model/fields.h"

#include <criterion/criterion.h>
#include <string.h>

Test(secrets, values_are_masked_but_not_short_ones_paths_or_well_known_ones)
{
    static const char *const cases[][4] = {
        {"ANYTHING", "q7Zp-0193xk", "a q7Zp-0193xkq7Zp-0193xk b", "a [masked ANYTHING] b"},
        {"DB_PASSWORD", "hunter2", "=hunter2", "=[masked DB_PASSWORD]"},
        {"CI_JOB_TOKEN", "glcbt-64_abc", "glcbt-64_abc", "[masked CI_JOB_TOKEN]"},
        {"AWS_KEY", "/JalrXUtnFEMI/K7MDENG", "/JalrXUtnFEMI/K7MDENG", "[masked AWS_KEY]"},
        {"PEM", "first-line\nsecond-line\n", "> second-line", "> [masked PEM]"},
        {"DATABASE", "pg://me:pa55word@db/x", "bad pa55word", "bad [masked DATABASE]"},
        {"RAW", "caf\xe9-0123456", "caf\xe9-0123456", "[masked RAW]"},
        {"LEVEL", "debug", "debug", "debug"},
        {"DATA", "/no/such/data", "/no/such/data", "/no/such/data"},
        {"KEY_FILE", "/etc/my.key", "/etc/my.key", "/etc/my.key"},
        {"CFLAGS", "-O2 -Wall -g", "cc -O2 -Wall -g", "cc -O2 -Wall -g"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GTree) passed = fields_new();
        fields_set(passed, cases[i][0], cases[i][1]);
        g_autofree char *when_passed = secrets_mask(cases[i][2], passed);
        cr_expect_str_eq(when_passed, cases[i][3]);

        g_setenv(cases[i][0], cases[i][1], true);
        g_autofree char *when_inherited = secrets_mask(cases[i][2], NULL);
        cr_expect_str_eq(when_inherited, cases[i][3]);
        g_unsetenv(cases[i][0]);
    }
}

Test(secrets, a_tail_that_is_cut_inside_a_value_shows_none_of_it)
{
    g_autofree char *value = g_strnfill(3000, 'z'), *text = g_strconcat("key ", value, " refused\n", NULL);
    g_setenv("LONG", value, true);
    g_autoptr(scratch) folder = scratch_new(false, NULL);
    g_autofree char *path = g_build_filename(folder->path, "log", NULL);
    cr_assert(g_file_set_contents(path, text, -1, NULL));
    g_autofree char *tail = file_tail(path, NULL);
    cr_expect_str_eq(tail, "[masked LONG] refused");
}
