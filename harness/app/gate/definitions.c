#include "harness/app/gate/definitions.h"

#include "harness/measure/measure.h"
#include "harness/measure/trial.h"

void definitions_swap(struct suite *head, struct suite *base)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < head->benchmarks->len; i++)
        g_hash_table_insert(places, g_strdup(((struct benchmark *)head->benchmarks->pdata[i])->name),
                            &head->benchmarks->pdata[i]);
    for (guint i = base->benchmarks->len; i--;) {
        struct benchmark *original = base->benchmarks->pdata[i];
        void **place = g_hash_table_lookup(places, original->name);
        if (!place || benchmarks_run_alike(original, *place)) {
            g_ptr_array_remove_index(base->benchmarks, i);
            continue;
        }
        base->benchmarks->pdata[i] = *place;
        *place = original;
    }
}

/* A report has one row for both definitions, and shows the stderr of that one. */
static void pass_on_stderr(const struct results *from, struct results *to)
{
    array_foreach (const struct result *source, from->rows) {
        for (guint j = 0; source->stderr_tail && j < to->rows->len; j++) {
            struct result *row = to->rows->pdata[j];
            if (!row->region && !row->stderr_tail && g_str_equal(row->name, source->name))
                row->stderr_tail = g_strdup(source->stderr_tail);
        }
    }
}

struct results *definitions_measure(struct side *head, const struct suite *changed, char **globs)
{
    struct results *own_results = head->results, *results = results_new();
    GPtrArray *own_trials = head->trials;
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    head->results = results;
    head->trials = trials;
    for (guint i = 0; !head->broken && i < changed->benchmarks->len; i++)
        if (name_selected(((struct benchmark *)changed->benchmarks->pdata[i])->name, globs))
            side_add_trial(head, changed->benchmarks->pdata[i]);
    /* An interruption leaves the rows unfinished, which fails them. */
    if (trials->len)
        measure(PLAN_ALONE(head), NULL);
    head->results = own_results;
    head->trials = own_trials;
    pass_on_stderr(results, own_results);
    return results;
}

bool definitions_overlap(const struct suite *head, const struct suite *base, char **globs)
{
    g_autoptr(GHashTable) earlier = suite_index(base);
    array_foreach (const struct benchmark *benchmark, head->benchmarks) {
        if (name_selected(benchmark->name, globs) && g_hash_table_contains(earlier, benchmark->name))
            return true;
    }
    return false;
}

void definitions_lend(struct suite *base, struct suite *donor, GHashTable *lent)
{
    g_autoptr(GHashTable) known = suite_index(base);
    gsize count;
    g_autofree struct benchmark **offered = (struct benchmark **)g_ptr_array_steal(donor->benchmarks, &count);
    for (gsize i = 0; i < count; i++) {
        bool wanted = !g_hash_table_contains(known, offered[i]->name);
        g_ptr_array_add(wanted ? base->benchmarks : donor->benchmarks, offered[i]);
        if (wanted)
            g_hash_table_add(lent, g_strdup(offered[i]->name));
    }
}

void definitions_take_back(struct results *base, GHashTable *lent, GPtrArray *remarks)
{
    g_autofree char *last_error = NULL;
    for (guint i = 0; i < base->rows->len;) {
        const struct result *row = base->rows->pdata[i];
        if (row->status == STATUS_OK || !g_hash_table_contains(lent, row->name)) {
            i++;
            continue;
        }
        /* A build that fails would otherwise be told once for each row. */
        if (g_strcmp0(last_error, row->error)) {
            g_autofree char *title = result_title(row);
            g_ptr_array_add(remarks,
                            g_strdup_printf("'%s' is new, since the base cannot run it: %s", title, row->error));
            g_free(last_error);
            last_error = g_strdup(row->error);
        }
        g_ptr_array_remove_index(base->rows, i);
    }
}
