#include "harness/app/compare.h"

#include "harness/app/culprits.h"
#include "harness/measure/measure.h"
#include "harness/measure/trial.h"
#include "parsers/import/import.h"

struct terms {
    const struct rules *rules;
    const struct side *side;
};

static bool have_counts_moved(const struct result *old, const struct result *new, const void *data)
{
    const struct terms *terms = data;
    g_autoptr(result) scaled = result_scaled_like(old, new);
    return counts_moved(scaled, new, terms->rules);
}

static bool are_counts_settled(const struct result *old, const struct result *new, unsigned rows, bool overtime,
                               const void *data)
{
    const struct terms *terms = data;
    g_autoptr(result) scaled = result_scaled_like(old, new);
    return counts_settled(scaled, new, terms->rules, rows, overtime);
}

static unsigned how_many_draws(const struct result *old, const struct result *new, unsigned rows, const void *data)
{
    const struct terms *terms = data;
    g_autoptr(result) scaled = result_scaled_like(old, new);
    return draws_wanted(scaled, new, terms->rules, rows);
}

static unsigned fewest_pairs(const struct result *row, const void *data)
{
    const struct terms *terms = data;
    return pairs_needed(row, terms->rules, terms->side->results->rows->len);
}

static bool are_pairs_settled(const struct result *old, const struct result *new, unsigned rows, bool overtime,
                              const void *data)
{
    const struct terms *terms = data;
    return (overtime ? pairs_settled_in_overtime : pairs_settled)(old, new, terms->rules, rows);
}

bool measure_for_verdict(const struct rules *rules, struct side *old, struct side *new, GError **error)
{
    struct terms terms = {rules, new};
    unsigned runs = new->settings->samples ? new->settings->runs : 0;
    array_foreach (const struct trial *trial, new->trials) {
        unsigned needed = runs ? fewest_pairs(trial->result, &terms) : 0;
        if (runs < needed)
            return fail(error, ERROR_INPUT,
                        "--runs %u can never show a regression in time: use at least %u, or --threshold time=off", runs,
                        needed);
    }
    struct stopping_rule stopping = {have_counts_moved, are_counts_settled, fewest_pairs, are_pairs_settled, &terms,
                                     how_many_draws};
    measure(&(struct plan){old, new, ALL_PHASES, &stopping}, NULL);
    return true;
}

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
    array_foreach (const struct result *row, results->rows)
        if (result_selected(row, (char *[]){glob, NULL}))
            return true;
    return false;
}

static struct results *results_open(const char *path, char **globs, GError **error)
{
    struct results *results = import_file(path, error);
    if (!results)
        return NULL;
    results_keep(results, globs);
    g_free(results->label);
    results->label = g_strdup(path);
    return results;
}

static struct comparison *compare_files(const struct context *context, char **paths, char **allowed, GError **error)
{
    g_autoptr(results) old = results_open(paths[0], context->globs, error);
    struct results *new = old ? results_open(paths[1], context->globs, error) : NULL;
    if (!new)
        return NULL;
    for (char **glob = context->globs; glob && *glob; glob++) {
        if (selects_any(old, *glob) || selects_any(new, *glob))
            continue;
        fail(error, ERROR_INPUT, "no benchmark in either file matches '%s'", *glob);
        results_free(new);
        return NULL;
    }

    for (char **field = allowed; field && *field; field++) {
        fields_set(old->fingerprint, *field, NULL);
        fields_set(new->fingerprint, *field, NULL);
    }
    g_autofree char *matched = match_lone_rows(old, new);
    struct comparison *comparison = comparison_new(g_steal_pointer(&old), new, &context->rules, error);
    if (comparison && matched)
        comparison_add_remark(comparison, matched);
    for (char **field = allowed; comparison && field && *field; field++) {
        g_autofree char *remark = g_strdup_printf("the fingerprint's '%s' was ignored, as asked", *field);
        comparison_add_remark(comparison, remark);
    }
    return comparison;
}

struct comparison *app_compare(const struct context *context, const struct sides_request *request, char **allowed,
                               GError **error)
{
    if (request->kind == SIDES_FILES)
        return compare_files(context, request->operands, allowed, error);
    g_autoptr(sides) sides = sides_open(context, request, error);
    if (!sides || !measure_for_verdict(&context->rules, sides->old, sides->new, error))
        return NULL;
    struct comparison *comparison = comparison_new(g_steal_pointer(&sides->old->results),
                                                   g_steal_pointer(&sides->new->results), &context->rules, error);
    if (comparison)
        comparison_name_culprits(comparison, sides->old, sides->new, context->stacks);
    if (comparison && sides->caveat)
        comparison_add_remark(comparison, sides->caveat);
    return comparison;
}
