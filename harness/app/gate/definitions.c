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
static void pass_on_stderr(const struct result *source, struct results *to)
{
    array_foreach (struct result *row, to->rows)
        if (source->stderr_tail && !row->region && !row->stderr_tail && g_str_equal(row->name, source->name))
            row->stderr_tail = g_strdup(source->stderr_tail);
}

struct results *definitions_measure(const struct side *head, const struct suite *changed, char **globs)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    /* A second side, which borrows the head's build. */
    struct side side = *head;
    side.results = results_new();
    side.trials = trials;
    array_foreach (const struct benchmark *benchmark, changed->benchmarks)
        if (!head->broken && benchmark_selected(benchmark, globs))
            side_add_trial(&side, benchmark);
    /* An interruption leaves the rows unfinished, which fails them. */
    if (trials->len)
        measure(PLAN_ALONE(&side), NULL);
    array_foreach (const struct result *row, side.results->rows)
        pass_on_stderr(row, head->results);
    return side.results;
}

bool definitions_overlap(const struct suite *head, const struct suite *base, char **globs)
{
    g_autoptr(GHashTable) earlier = suite_index(base);
    array_foreach (const struct benchmark *benchmark, head->benchmarks)
        if (benchmark_selected(benchmark, globs) && g_hash_table_contains(earlier, benchmark->name))
            return true;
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
        if (row->status == STATUS_OK || !g_hash_table_contains(lent, result_origin(row))) {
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
