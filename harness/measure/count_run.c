#include "harness/measure/count_run.h"

#include "harness/simulate/simulation.h"
#include "parsers/model/median.h"
#include "parsers/regions/regions.h"

static struct result *add_up(GPtrArray *profiles, GError **error)
{
    g_autoptr(profile) sum = simulation_sum(profiles, error);
    if (!sum)
        return NULL;
    int instructions = profile_event(sum, "Ir");
    if (instructions < 0 || !sum->totals[instructions]) {
        fail(error, ERROR_MEASUREMENT, "no instruction was counted");
        return NULL;
    }
    g_autoptr(result) totals = result_new(NULL);
    for (guint i = 0; i < sum->events->len; i++)
        result_set_count(totals, sum->events->pdata[i], sum->totals[i]);
    if (!estimates_of_profiles(profiles, totals, error))
        return NULL;
    allocations_of_profiles(profiles, totals);
    return g_steal_pointer(&totals);
}

/* A run for a profile is of the whole program. */
static bool add_rows(struct count_run *run, const struct benchmark *benchmark, const struct request *request,
                     GError **error)
{
    g_autoptr(result) whole = add_up(run->profiles, error);
    if (!whole)
        return false;
    run->instructions = result_count(whole, "Ir")->value;
    bool in_parts = request->detail == PROFILE_TOTALS;
    run->rows = in_parts ? regions_of_profiles(run->profiles, error)
                         : g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    if (run->rows && in_parts && benchmark->function) {
        g_ptr_array_set_size(run->rows, 0);
        result_free(whole);
        whole = function_of_profiles(run->profiles, error);
    }
    if (!run->rows || !whole)
        return false;
    g_ptr_array_insert(run->rows, 0, g_steal_pointer(&whole));
    array_foreach (struct result *row, run->rows)
        result_estimate_cycles(row);
    return true;
}

struct count_run *count_run_new(struct stage *stage, const struct request *request, GError **error)
{
    if (stage->benchmark->function && !request->engine->certifies && request->detail == PROFILE_TOTALS) {
        fail(error, ERROR_NOT_COUNTED, "only the engine tally can count inside one function");
        return NULL;
    }
    GPtrArray *profiles = simulation_run(stage, request, error);
    if (!profiles)
        return NULL;
    g_autoptr(count_run) run = g_new(struct count_run, 1);
    *run = (struct count_run){
        .profiles = profiles, .seconds = stage->last_run.seconds, .certificate = certificate_read(profiles)};
    if (!add_rows(run, stage->benchmark, request, error))
        return NULL;
    g_autofree char *output = stage_output_digest(stage);
    fields_set(region_find(run->rows, NULL)->hashes, HASH_OUTPUT, output);
    return g_steal_pointer(&run);
}

void count_run_free(struct count_run *run)
{
    g_clear_pointer(&run->rows, g_ptr_array_unref);
    certificate_clear(&run->certificate);
    g_ptr_array_unref(run->profiles);
    g_free(run);
}

struct result *region_find(GPtrArray *rows, const char *name)
{
    array_foreach (struct result *row, rows) {
        if (!g_strcmp0(row->region, name))
            return row;
    }
    return NULL;
}

static bool count_runs_agree(const struct count_run *a, const struct count_run *b)
{
    array_foreach (const struct count *count, region_find(a->rows, NULL)->counts) {
        const struct count *other = result_count(region_find(b->rows, NULL), count->name);
        if (!other || count->value != other->value)
            return false;
    }
    return true;
}

static void summarise_count(GPtrArray *parts, const char *name, struct result *row)
{
    g_autofree int64_t *values = g_new(int64_t, parts->len);
    for (guint i = 0; i < parts->len; i++) {
        const struct count *count = result_count(parts->pdata[i], name);
        if (!count)
            return;
        values[i] = count->value;
    }
    struct count *count = result_set_count(row, name, median_run(values, parts->len));
    count->min = values[0];
    count->max = values[parts->len - 1];
    if (count->min < count->max)
        count->runs = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *values), values, parts->len);
}

static void summarise_stability(GPtrArray *runs, struct result *row)
{
    const struct count_run *first = runs->pdata[0];
    bool pinned = true, differed = false;
    array_foreach (const struct count_run *run, runs) {
        for (guint j = 0; j < run->certificate.causes->len; j++)
            result_add_cause(row, run->certificate.causes->pdata[j]);
        pinned &= run->certificate.pinned;
        differed |= !count_runs_agree(first, run);
    }
    if (differed && !row->causes->len)
        result_add_cause(row, "differed from run to run");
    row->stability = row->causes->len ? STABILITY_VARIES : pinned ? STABILITY_EXACT : STABILITY_UNCHECKED;
}

void count_runs_summarise(GPtrArray *runs, struct result *row)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    array_foreach (const struct count_run *run, runs) {
        struct result *part = region_find(run->rows, row->region);
        if (!part)
            result_fail(row, STATUS_FAILED, "this region was not reached in every run");
        if (row->status != STATUS_OK)
            return;
        g_ptr_array_add(parts, part);
    }

    const struct result *first = parts->pdata[0];
    array_foreach (struct count *count, first->counts)
        summarise_count(parts, count->name, row);
    fields_set_all(row->absent, first->absent);
    row->count_runs = runs->len;
    summarise_stability(runs, row);

    const char *output = fields_get(first->hashes, HASH_OUTPUT);
    for (guint i = 1; i < parts->len; i++)
        if (g_strcmp0(output, fields_get(((struct result *)parts->pdata[i])->hashes, HASH_OUTPUT)))
            output = NULL;
    fields_set(row->hashes, HASH_OUTPUT, output);
}
