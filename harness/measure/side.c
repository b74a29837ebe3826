#include "harness/measure/side.h"

#include "harness/measure/trial.h"
#include "harness/process/environment.h"

struct side *side_new(const char *label, struct checkout *checkout, struct suite *suite,
                      const struct settings *settings)
{
    struct side *side = g_new(struct side, 1);
    *side = (struct side){
        .settings = settings,
        .checkout = checkout,
        .suite = suite,
        .conditions = {.checkout = checkout,
                       .passed = environment_passed(checkout, settings->variables),
                       .valgrind = settings->simulator ? settings->simulator->valgrind->library : NULL,
                       .timeout = settings->timeout},
        .results = results_new(),
        .trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free),
    };
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    side->results->created = g_date_time_format(now, "%FT%TZ");
    side->results->label = g_strdup(label);
    if (settings->simulator)
        simulator_fingerprint(settings->simulator, &side->conditions, side->results->fingerprint);
    return side;
}

void side_free(struct side *side)
{
    if (!side)
        return;
    g_ptr_array_unref(side->trials);
    results_free(side->results);
    g_tree_unref(side->conditions.passed);
    suite_free(side->suite);
    checkout_free(side->checkout);
    g_free(side);
}

void side_use_variant(struct side *side, const struct variant *variant)
{
    side->variant = variant;
    for (int i = 0; i < CACHES; i++)
        if (variant->caches[i] && fields_get(side->results->fingerprint, cache_names[i]))
            fields_set(side->results->fingerprint, cache_names[i], variant->caches[i]);
}

const char *side_build_command(const struct side *side)
{
    return side->variant && side->variant->build ? side->variant->build : side->suite->build;
}

struct request side_request(const struct side *side)
{
    struct request request = simulator_request(side->settings->simulator);
    for (int i = 0; side->variant && i < CACHES; i++)
        if (side->variant->caches[i])
            request.caches[i] = side->variant->caches[i];
    return request;
}

struct trial *side_add_trial(struct side *side, const struct benchmark *benchmark)
{
    struct trial *trial = trial_new(side, benchmark);
    g_ptr_array_add(side->trials, trial);
    g_ptr_array_add(side->results->rows, trial->result);
    return trial;
}

bool side_select(struct side *side, char **globs, GError **error)
{
    GPtrArray *benchmarks = side->suite->benchmarks;
    for (char **glob = globs; glob && *glob; glob++) {
        bool matched = false;
        for (guint i = 0; i < benchmarks->len && !matched; i++)
            matched = name_selected(((struct benchmark *)benchmarks->pdata[i])->name, (char *[]){*glob, NULL});
        if (!matched)
            return fail(error, ERROR_INPUT, "no benchmark matches '%s'; the suite's first is '%s'", *glob,
                        ((struct benchmark *)benchmarks->pdata[0])->name);
    }
    for (guint i = 0; i < benchmarks->len; i++) {
        const struct benchmark *benchmark = benchmarks->pdata[i];
        if (name_selected(benchmark->name, globs))
            side_add_trial(side, benchmark);
    }
    return true;
}

void side_follow(struct side *old, const struct side *new, char **globs)
{
    g_autoptr(GHashTable) unmatched = suite_index(old->suite);
    for (guint i = 0; i < new->trials->len; i++) {
        const struct benchmark *benchmark = ((struct trial *)new->trials->pdata[i])->benchmark;
        const struct benchmark *earlier = g_hash_table_lookup(unmatched, benchmark->name);
        if (!earlier)
            continue;
        g_autofree char *definition = benchmark_digest(earlier);
        fields_set(side_add_trial(old, benchmark)->result->hashes, HASH_DEFINITION, definition);
        g_hash_table_remove(unmatched, benchmark->name);
    }
    for (guint i = 0; i < old->suite->benchmarks->len; i++) {
        const struct benchmark *benchmark = old->suite->benchmarks->pdata[i];
        if (g_hash_table_contains(unmatched, benchmark->name) && name_selected(benchmark->name, globs))
            g_ptr_array_add(old->results->rows, benchmark_result(benchmark));
    }
}
