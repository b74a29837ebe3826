#include "harness/measure/neighbours.h"

#include "harness/measure/parallel.h"
#include "harness/process/interrupt.h"
#include "harness/simulate/simulation.h"

/* A failed run tells nothing of its files, so it takes a good one to learn them. */
static bool succeeds_alone(struct trial *trial)
{
    struct request request = side_request(trial->side);
    bool good = trial_open(trial, NULL) && trial_run(trial, NULL, NULL);
    if (good && request.engine->certifies) {
        g_autoptr(GPtrArray) profiles = simulation_run(trial->stage, &request, NULL);
        if ((good = profiles)) {
            g_auto(certificate) certificate = certificate_read(profiles);
            trial_note_written(trial, &certificate);
        }
    }
    trial_close(trial);
    return good;
}

/* Unless a common file explains it, the row stays failed: a command that fails now and then looks just the same. */
static void suspect_neighbours(struct trial *trial)
{
    if (!trial_alive(trial))
        g_ptr_array_set_size(trial->written, 0);
    if (!trial->exited_badly || interrupt_signal())
        return;
    trial->exited_badly = false;
    if (!succeeds_alone(trial) || trial->uncountable)
        return;
    g_autofree char *plain = g_steal_pointer(&trial->result->error);
    trial->result->error = g_strconcat(
        plain, " beside other benchmarks, but not alone; if they share files, have them write to $TMPDIR or use -j 1",
        NULL);
}

static void find_sharers(GPtrArray *trials)
{
    g_autoptr(GHashTable) writers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < trials->len; i++) {
        struct trial *trial = trials->pdata[i];
        suspect_neighbours(trial);
        for (guint j = 0; j < trial->written->len; j++) {
            struct trial *other = g_hash_table_lookup(writers, trial->written->pdata[j]);
            if (other && other != trial)
                other->shares_files = trial->shares_files = true;
            g_hash_table_insert(writers, trial->written->pdata[j], trial);
        }
    }
    for (guint i = 0; i < trials->len; i++)
        if (((struct trial *)trials->pdata[i])->shares_files)
            trial_restart(trials->pdata[i]);
}

static GPtrArray *select_items(GPtrArray *items, struct trial *(*trial_of)(void *item), bool sharing)
{
    GPtrArray *selected = g_ptr_array_new();
    for (guint i = 0; i < items->len; i++)
        if (trial_of(items->pdata[i])->shares_files == sharing)
            g_ptr_array_add(selected, items->pdata[i]);
    return selected;
}

void neighbours_each(GPtrArray *items, struct trial *(*trial_of)(void *item), unsigned jobs,
                     void (*work)(void *item, int cpu, void *data), void *data)
{
    g_autoptr(GPtrArray) together = select_items(items, trial_of, false);
    parallel_each(together, jobs, work, data);

    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    for (guint i = 0; jobs > 1 && together->len > 1 && i < together->len; i++)
        g_ptr_array_add(trials, trial_of(together->pdata[i]));
    find_sharers(trials);

    g_autoptr(GPtrArray) apart = select_items(items, trial_of, true);
    parallel_each(apart, 1, work, data);
}
