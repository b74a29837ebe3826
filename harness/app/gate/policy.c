#include "harness/app/gate/policy.h"

#include "parsers/trailers.h"

static bool impose_fields(GTree **head, GTree *base)
{
    bool differed = fields_difference(*head, base);
    g_tree_unref(*head);
    *head = fields_copy(base);
    return differed;
}

bool policy_impose(struct suite *head, const struct suite *base)
{
    bool overruled = impose_fields(&head->drift, base->drift);
    g_autoptr(GHashTable) earlier = suite_index(base);
    array_foreach (struct benchmark *benchmark, head->benchmarks) {
        const struct benchmark *original = g_hash_table_lookup(earlier, benchmark->name);
        if (!original)
            continue;
        overruled |= impose_fields(&benchmark->thresholds, original->thresholds);
        overruled |= impose_fields(&benchmark->limits, original->limits);
        overruled |= benchmark->gates != original->gates;
        benchmark->gates = original->gates;
    }
    return overruled;
}

void fail_mended_rows(struct results *base, const struct results *head)
{
    g_autoptr(GHashTable) head_rows = results_index(head);
    array_foreach (struct result *row, base->rows) {
        g_autofree char *key = result_key(row);
        const struct result *mended = g_hash_table_lookup(head_rows, key);
        if (row->status != STATUS_OK || !mended || !result_was_counted(mended) || mended->clock_bound)
            continue;
        g_autofree char *flaw = g_strdup(row->clock_bound && !row->samples->len ? "its work follows the clock"
                                                                                : fields_get(row->absent, ALL_COUNTS));
        if (flaw) {
            result_fail(row, STATUS_FAILED, flaw);
            row->clock_bound = false;
        }
    }
}

static void acceptance_free(void *data)
{
    struct acceptance *acceptance = data;
    g_free(acceptance->glob);
    g_free(acceptance->metric);
    g_free(acceptance);
}

GPtrArray *acceptances_new(void)
{
    return g_ptr_array_new_with_free_func(acceptance_free);
}

void acceptances_add(GPtrArray *acceptances, const struct commit *commit, GPtrArray *problems)
{
    g_autoptr(GPtrArray) own_problems = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) trailers = trailers_parse(commit->message, own_problems);
    array_foreach (const struct trailer *trailer, trailers) {
        struct acceptance *acceptance = g_new(struct acceptance, 1);
        *acceptance = (struct acceptance){g_strdup(trailer->glob), g_strdup(trailer->metric), trailer->bound};
        g_ptr_array_add(acceptances, acceptance);
    }
    array_foreach (const char *problem, own_problems)
        if (problems)
            g_ptr_array_add(problems, g_strdup_printf("In commit %.*s, %s.", SHORT_COMMIT, commit->id, problem));
}
