#include "harness/cli/command.h"
#include "harness/cli/comparing.h"
#include "harness/cli/culprits.h"
#include "parsers/import/import.h"

/* A name that a suite gave is no accident, so only rows that are named after a command or a file are matched up. */
static char *match_lone_rows(struct results *old, const struct results *new)
{
    if (old->rows->len != 1 || new->rows->len != 1)
        return NULL;
    const struct results *sides[] = {old, new};
    struct result *rows[] = {old->rows->pdata[0], new->rows->pdata[0]};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (!sides[i]->imported && g_strcmp0(rows[i]->name, rows[i]->command))
            return NULL;
    if (g_str_equal(rows[0]->name, rows[1]->name))
        return NULL;
    char *remark =
        g_strdup_printf("each file has one benchmark, so the old '%s' was taken to be the same", rows[0]->name);
    import_rename(rows[0], rows[1]->name);
    fields_set_all(rows[0]->params, rows[1]->params);
    fields_set(rows[0]->hashes, HASH_DEFINITION, NULL);
    return remark;
}

static bool selects_any(const struct results *results, char *glob)
{
    for (guint i = 0; i < results->rows->len; i++)
        if (result_selected(results->rows->pdata[i], (char *[]){glob, NULL}))
            return true;
    return false;
}

static struct comparison *compare_files(const struct options *options, const struct sides *sides, GError **error)
{
    g_autoptr(results) old = results_open(options, sides->old_file, error);
    struct results *new = old ? results_open(options, sides->new_file, error) : NULL;
    if (!new)
        return NULL;
    for (char **glob = options_list(options, "bench"); glob && *glob; glob++) {
        if (selects_any(old, *glob) || selects_any(new, *glob))
            continue;
        fail(error, ERROR_INPUT, "no benchmark in either file matches '%s'", *glob);
        results_free(new);
        return NULL;
    }

    char **allowed = options_list(options, "allow-different");
    for (char **field = allowed; field && *field; field++) {
        fields_set(old->fingerprint, *field, NULL);
        fields_set(new->fingerprint, *field, NULL);
    }
    g_autofree char *matched = match_lone_rows(old, new);
    struct comparison *comparison = comparison_new(g_steal_pointer(&old), new, &options->rules, error);
    if (comparison && matched)
        comparison_add_remark(comparison, matched);
    for (char **field = allowed; comparison && field && *field; field++) {
        g_autofree char *remark = g_strdup_printf("the fingerprint's '%s' was ignored, as asked", *field);
        comparison_add_remark(comparison, remark);
    }
    return comparison;
}

static struct comparison *compare_live(const struct options *options, const struct sides *sides, GError **error)
{
    if (!measure_for_verdict(options, sides->old, sides->new, error))
        return NULL;
    struct comparison *comparison = comparison_new(g_steal_pointer(&sides->old->results),
                                                   g_steal_pointer(&sides->new->results), &options->rules, error);
    if (comparison)
        comparison_name_culprits(comparison, sides->old, sides->new, output_wants_stacks(options->output));
    if (comparison && sides->caveat)
        comparison_add_remark(comparison, sides->caveat);
    return comparison;
}

static int compare(struct options *options, GError **error)
{
    g_autoptr(sides) sides = sides_open(options, error);
    if (!sides)
        return EXIT_BAD_INPUT;
    g_autoptr(comparison) comparison =
        sides->new ? compare_live(options, sides, error) : compare_files(options, sides, error);
    return comparison ? report_verdict(options, comparison, error) : EXIT_NOT_MEASURED;
}

const struct command compare_command = {
    .name = "compare",
    .operands = "SIDES",
    .summary = "Compare two builds on counts and on time, with a verdict",
    .help = SIDES_HELP "Examples:\n"
                       "  benchgrind compare --commands 'gzip -6 -c FILE' 'gzip -9 -c FILE'\n"
                       "  benchgrind compare --revs main --threshold Ir=2% --threshold time=10%\n"
                       "  benchgrind compare --dirs ../old . --measure counts -o report.md\n"
                       "  benchgrind compare before.json after.json --detail\n",
    .option_sets =
        OPTIONS_SIDES | OPTIONS_SUITE | OPTIONS_COMMANDS | OPTIONS_MEASURE | OPTIONS_VERDICT | OPTIONS_OUTPUT,
    .run = compare,
};
