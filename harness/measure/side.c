#include "harness/measure/side.h"

#include "harness/measure/catalogue.h"
#include "harness/measure/own_code.h"
#include "harness/measure/trial.h"
#include "harness/process/environment.h"

#include <string.h>

struct side *side_new(const char *label, struct checkout *checkout, struct suite *suite,
                      const struct settings *settings)
{
    struct side *side = g_new(struct side, 1);
    bool has_tally = settings->simulator && settings->simulator->engine->certifies;
    struct simulator *looker =
        !has_tally && own_code_is_in_doubt(checkout) ? simulator_new("tally", "none", (char *[CACHES]){0}, NULL) : NULL;
    const struct simulator *any = settings->simulator ? settings->simulator : looker;
    *side = (struct side){
        .phases = PHASE_BUILD | (settings->simulator ? PHASE_COUNT : 0) | (settings->samples ? PHASE_TIME : 0),
        .settings = settings,
        .executor = &process_executor,
        .checkout = checkout,
        .looker = looker,
        .suite = suite,
        .conditions = {.checkout = checkout,
                       .passed = environment_passed(checkout, settings->variables),
                       .valgrind = any ? any->valgrind->library : NULL,
                       .timeout = settings->timeout},
        .results = results_new(),
        .trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free),
        .catalogues = g_ptr_array_new_with_free_func((GDestroyNotify)catalogue_free),
    };
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    side->results->created = g_date_time_format(now, "%FT%TZ");
    side->fingerprint = g_tree_ref(side->results->fingerprint);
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
    g_ptr_array_unref(side->catalogues);
    results_free(side->results);
    g_tree_unref(side->fingerprint);
    g_tree_unref(side->conditions.passed);
    suite_free(side->suite);
    simulator_free(side->looker);
    g_clear_pointer(&side->files, g_hash_table_unref);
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

static bool selects_any(const struct suite *suite, char *glob)
{
    array_foreach (struct benchmark *benchmark, suite->benchmarks)
        if (benchmark_selected(benchmark, (char *[]){glob, NULL}))
            return true;
    return false;
}

/* The benchmark whose region @title would be. Names may have slashes too, so the longest wins. */
static const struct benchmark *owner_of_region(const struct suite *suite, const char *title)
{
    const struct benchmark *owner = NULL;
    array_foreach (const struct benchmark *benchmark, suite->benchmarks) {
        size_t length = strlen(benchmark->name);
        if (g_str_has_prefix(title, benchmark->name) && title[length] == '/' && title[length + 1] &&
            (!owner || length > strlen(owner->name)))
            owner = benchmark;
    }
    return owner;
}

static bool select_trials(struct side *side, char **globs, bool by_region, GError **error)
{
    GPtrArray *benchmarks = side->suite->benchmarks;
    side->globs = globs;
    g_autofree const struct benchmark **owners = g_new0(const struct benchmark *, globs ? g_strv_length(globs) : 0);
    for (guint i = 0; globs && globs[i]; i++) {
        if (selects_any(side->suite, globs[i]))
            continue;
        if (!(owners[i] = owner_of_region(side->suite, globs[i])))
            return fail(error, ERROR_INPUT, "no benchmark matches '%s'; the suite's first is '%s'", globs[i],
                        ((struct benchmark *)benchmarks->pdata[0])->name);
        if (!by_region)
            return fail(error, ERROR_INPUT, "no benchmark matches '%s'; this command takes '%s', with all its regions",
                        globs[i], owners[i]->name);
    }
    array_foreach (const struct benchmark *benchmark, benchmarks) {
        struct trial *trial = benchmark_selected(benchmark, globs) ? side_add_trial(side, benchmark) : NULL;
        for (guint j = 0; globs && globs[j]; j++) {
            if (owners[j] != benchmark)
                continue;
            trial = trial ? trial : side_add_trial(side, benchmark);
            g_ptr_array_add(trial->wanted_regions, globs[j] + strlen(benchmark->name) + 1);
        }
    }
    return true;
}

bool side_select(struct side *side, char **globs, GError **error)
{
    return select_trials(side, globs, false, error);
}

bool side_select_rows(struct side *side, char **globs, GError **error)
{
    return select_trials(side, globs, true, error);
}

void side_follow(struct side *old, const struct side *new, char **globs)
{
    checkouts_compete(old->checkout, new->checkout);
    g_autoptr(GHashTable) unmatched = suite_index(old->suite);
    array_foreach (struct trial *trial, new->trials) {
        const struct benchmark *benchmark = trial->benchmark;
        const struct benchmark *earlier = g_hash_table_lookup(unmatched, benchmark->name);
        if (!earlier)
            continue;
        g_autofree char *definition = benchmark_digest(earlier);
        fields_set(side_add_trial(old, benchmark)->result->hashes, HASH_DEFINITION, definition);
        g_hash_table_remove(unmatched, benchmark->name);
    }
    array_foreach (const struct benchmark *benchmark, old->suite->benchmarks) {
        if (g_hash_table_contains(unmatched, benchmark->name) && name_selected(benchmark->name, globs))
            g_ptr_array_add(old->results->rows, benchmark_result(benchmark));
    }
}
