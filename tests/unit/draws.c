/* What a draw does to real runtimes, which are run natively here. */
#include "harness/simulate/draws.h"
#include "harness/process/environment.h"
#include "harness/process/scratch.h"

#include <criterion/criterion.h>

static struct stage folders;

static void set_up(void)
{
    folders.private = g_dir_make_tmp("benchgrind draws XXXXXX", NULL);
    cr_assert(draws_prepare(&folders, NULL));
}

static void tear_down(void)
{
    folder_remove(folders.private);
    g_free(folders.private);
}

TestSuite(draws, .init = set_up, .fini = tear_down);

/* The stdout of @command in @draw, where the user has set @name to @value; NULL if the program is missing. */
static char *output_in(unsigned draw, const char *name, const char *value, char **command)
{
    g_autoptr(GTree) variables = fields_new();
    fields_set(variables, name, value);
    draw_vary_environment(variables, &(struct request){.draw = draw, .draws_collectors = true}, folders.private);
    g_auto(GStrv) environment = environment_to_strings(variables);
    char *output = NULL;
    int status = 0;
    g_spawn_sync(NULL, command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status, NULL);
    cr_expect_eq(status, 0);
    return output;
}

Test(draws, python_keeps_its_path_and_its_own_customisation_but_collects_at_other_times)
{
    g_autofree char *own = g_build_filename(folders.private, "sitecustomize.py", NULL);
    g_file_set_contents(own, "mine = True\n", -1, NULL);
    char *command[] = {"/usr/bin/python3", "-c",
                       "import gc, sitecustomize, sys; print(gc.get_threshold()[0], sitecustomize.mine, sys.path)",
                       NULL};
    g_autofree char *usual = output_in(0, "PYTHONPATH", folders.private, command);
    if (!usual)
        cr_skip_test("python3 is not installed");
    g_autofree char *drawn = output_in(2, "PYTHONPATH", folders.private, command);
    cr_expect_str_eq(strchr(drawn, ' '), strchr(usual, ' '));
    cr_expect_gt(g_ascii_strtod(drawn, NULL), g_ascii_strtod(usual, NULL));
}

Test(draws, node_keeps_its_options_and_holds_ballast)
{
    char *command[] = {"node", "-p",
                       "process.title + ' ' + Object.keys(Object.values(require.cache)[0].exports).length", NULL};
    g_autofree char *drawn = output_in(2, "NODE_OPTIONS", "--title=mine", command);
    if (!drawn)
        cr_skip_test("node is not installed");
    cr_expect_str_eq(drawn, "mine 14\n");
}

Test(draws, a_collector_of_go_is_scaled_unless_it_is_off)
{
    static const char *const cases[][2] = {{NULL, "126\n"}, {"400", "502\n"}, {"off", "off\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *drawn = output_in(2, "GOGC", cases[i][0], (char *[]){"printenv", "GOGC", NULL});
        cr_expect_str_eq(drawn, cases[i][1]);
    }
}
