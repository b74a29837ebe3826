#include "harness/measure/case_rows.h"

#include "harness/measure/catalogue.h"
#include "harness/measure/crew.h"
#include "harness/process/interrupt.h"

/* Iterations that differ by less move no figure. Those that differ by more belong to a change that needs no care. */
#define NEGLIGIBLE_RATIO 1.001
#define OBVIOUS_RATIO 2

static bool awaits_discovery(const struct trial *trial)
{
    return trial && trial->benchmark->framework && !trial->benchmark->bench_case;
}

static struct trial *find_trial(const struct side *side, const char *name)
{
    const GPtrArray *trials = side ? side->trials : NULL;
    array_foreach (struct trial *trial, trials)
        if (g_str_equal(trial->benchmark->name, name))
            return trial;
    return NULL;
}

static GPtrArray *selected_benchmarks(const struct catalogue *catalogue, char **globs)
{
    GPtrArray *selected = g_ptr_array_new();
    const GPtrArray *all = catalogue ? catalogue->benchmarks : NULL;
    array_foreach (struct benchmark *benchmark, all)
        if (benchmark_selected(benchmark, globs))
            g_ptr_array_add(selected, benchmark);
    return selected;
}

/* The trials and rows that are to stand in the place of a whole benchmark's. */
struct successors {
    struct trial *whole;
    guint trial_place, row_place;
};

static struct successors successors_of(struct trial *whole)
{
    struct successors successors = {.whole = whole};
    g_ptr_array_find(whole->side->trials, whole, &successors.trial_place);
    g_ptr_array_find(whole->side->results->rows, whole->result, &successors.row_place);
    return successors;
}

static void add_row(struct successors *successors, struct result *row)
{
    const struct trial *whole = successors->whole;
    g_autofree char *selection = selection_digest(whole->benchmark->name, whole->side->globs);
    fields_set(row->hashes, HASH_SELECTION, selection);
    fields_set(row->hashes, HASH_DEFINITION, fields_get(whole->result->hashes, HASH_DEFINITION));
    g_ptr_array_insert(whole->side->results->rows, (int)++successors->row_place, row);
}

static struct trial *add_trial(struct successors *successors, const struct benchmark *benchmark)
{
    struct side *side = successors->whole->side;
    struct trial *trial = trial_new(side, benchmark);
    g_ptr_array_insert(side->trials, (int)++successors->trial_place, trial);
    add_row(successors, trial->result);
    if (benchmark->bench_case->message)
        result_fail(trial->result, benchmark->bench_case->status, benchmark->bench_case->message);
    return trial;
}

static void remove_whole(struct trial *whole)
{
    struct side *side = whole->side;
    struct result *row = whole->result;
    g_ptr_array_remove(side->trials, whole);
    g_ptr_array_remove(side->results->rows, row);
}

/* What the new side lacks gets an empty row, and is not measured. */
static void add_old_rows(struct trial *old, const GPtrArray *benchmarks, const GPtrArray *new_trials)
{
    g_autoptr(GHashTable) unmatched = g_hash_table_new(g_str_hash, g_str_equal);
    array_foreach (struct benchmark *benchmark, benchmarks)
        g_hash_table_insert(unmatched, benchmark->name, benchmark);
    struct successors successors = successors_of(old);
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    array_foreach (struct trial *new, new_trials) {
        const struct benchmark *benchmark = g_hash_table_lookup(unmatched, new->benchmark->name);
        if (!benchmark)
            continue;
        new->partner = add_trial(&successors, benchmark);
        new->partner->partner = new;
        g_ptr_array_add(trials, new->partner);
        g_hash_table_remove(unmatched, benchmark->name);
    }
    array_foreach (const struct benchmark *benchmark, benchmarks)
        if (g_hash_table_contains(unmatched, benchmark->name))
            add_row(&successors, benchmark_result(benchmark));
    crews_form(trials);
}

static void discover(struct trial *old, struct trial *new)
{
    char **globs = new->side->globs;
    const struct catalogue *catalogue = trial_alive(new) ? catalogue_new(new) : NULL;
    if (catalogue && !catalogue->cases->len && name_selected(new->benchmark->name, globs)) {
        g_autofree char *message = g_strdup_printf("the command has no benchmark of %s", new->benchmark->framework);
        result_fail(new->result, STATUS_FAILED, message);
    }
    if (!catalogue || !trial_alive(new)) {
        if (old && !interrupt_signal()) {
            trial_set_unmeasured(old);
            g_ptr_array_remove(old->side->trials, old);
        }
        return;
    }
    if (old)
        old->side->globs = globs;
    const struct catalogue *earlier = old && trial_alive(old) ? catalogue_new(old) : NULL;
    if (interrupt_signal())
        return;

    g_autoptr(GPtrArray) benchmarks = selected_benchmarks(catalogue, globs), trials = g_ptr_array_new();
    struct successors successors = successors_of(new);
    array_foreach (const struct benchmark *benchmark, benchmarks)
        g_ptr_array_add(trials, add_trial(&successors, benchmark));
    crews_form(trials);

    g_autoptr(GPtrArray) old_benchmarks = selected_benchmarks(earlier, globs);
    if (earlier) {
        add_old_rows(old, old_benchmarks, trials);
        remove_whole(old);
    }
    remove_whole(new);
}

static bool has_row(const struct side *side, char *glob)
{
    const GPtrArray *rows = side ? side->results->rows : NULL, *trials = side ? side->trials : NULL;
    array_foreach (const struct result *row, rows)
        if (result_selected(row, (char *[]){glob, NULL}))
            return true;
    array_foreach (const struct trial *trial, trials)
        if (awaits_discovery(trial) && benchmark_selected(trial->benchmark, (char *[]){glob, NULL}))
            return true;
    return false;
}

/* Until now, a glob was let through if a framework might have had a row for it. */
static void check_globs(const struct side *old, struct side *new, const GPtrArray *wholes)
{
    for (char **glob = new->globs; glob &&*glob; glob++) {
        array_foreach (const struct benchmark *whole, wholes) {
            if (!benchmark_selected(whole, (char *[]){*glob, NULL}) || has_row(new, *glob) ||
                (new->trials->len &&has_row(old, *glob)))
                continue;
            g_autofree char *message = g_strdup_printf("none of its benchmarks matches '%s'", *glob);
            g_autofree char *selection = selection_digest(whole->name, new->globs);
            struct result *row = side_add_trial(new, whole)->result;
            result_fail(row, STATUS_FAILED, message);
            fields_set(row->hashes, HASH_SELECTION, selection);
        }
    }
}

void sides_discover(struct side *old, struct side *new)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new(), wholes = g_ptr_array_new();
    array_foreach (struct trial *trial, new->trials)
        if (awaits_discovery(trial))
            g_ptr_array_add(waiting, trial);
    array_foreach (struct trial *trial, waiting) {
        struct trial *earlier = find_trial(old, trial->benchmark->name);
        g_ptr_array_add(wholes, (void *)trial->benchmark);
        if (!interrupt_signal())
            discover(awaits_discovery(earlier) ? earlier : NULL, trial);
    }
    if (!interrupt_signal())
        check_globs(old, new, wholes);
}

void trial_follow_iterations(struct trial *trial, const struct trial *other)
{
    if (!trial_alive(trial) || !trial_alive(other) || !trial->benchmark->bench_case || !trial_is_counted(trial) ||
        !trial_is_counted(other) || trial->wanted_iterations || other->wanted_iterations ||
        trial->benchmark->catalogue->framework->has_own_iterations)
        return;
    double ratio = (double)trial->result->per / other->result->per;
    if (ratio < NEGLIGIBLE_RATIO || ratio > OBVIOUS_RATIO)
        return;
    trial->wanted_iterations = other->result->per;
    trial->stretch = 1 / ratio;
    trial_restart(trial);
}
