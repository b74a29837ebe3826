#include "harness/cli/bisect_lab.h"

#include "harness/cli/comparing.h"
#include "harness/cli/console.h"
#include "harness/cli/sweep_driver.h"
#include "harness/measure/measure.h"
#include "harness/process/interrupt.h"
#include "parsers/model/results_json.h"
#include "parsers/model/spelling.h"

/* As JSON, since each comparison takes over a copy. */
struct counted {
    json_t *results;
    bool stored;
};

static void counted_free(void *data)
{
    json_decref(((struct counted *)data)->results);
    g_free(data);
}

static bool read_line(struct lab *lab, GError **error)
{
    const struct repository *repository = lab->project->repository;
    g_autofree char *good = repository_resolve(repository, lab->options->operands[0], error);
    g_autofree char *bad = good ? repository_resolve(repository, lab->options->operands[1], error) : NULL;
    if (!bad || !(lab->commits = repository_line(repository, good, bad, error)))
        return false;
    if (lab->commits->len < 2)
        fail(error, ERROR_INPUT, "GOOD and BAD are the same commit");
    else
        lab->suite = project_suite(lab->project, bad, NULL, error);
    return lab->suite;
}

static bool choose_benchmarks(struct lab *lab, GError **error)
{
    char **globs = options_list(lab->options, "bench");
    for (guint i = 0; i < lab->suite->benchmarks->len; i++)
        if (name_selected(((struct benchmark *)lab->suite->benchmarks->pdata[i])->name, globs))
            g_ptr_array_add(lab->benchmarks, lab->suite->benchmarks->pdata[i]);
    return lab->benchmarks->len ||
           fail(error, ERROR_INPUT, "no benchmark of %s matches '%s'", lab->options->operands[1], globs ? *globs : "*");
}

static bool check_variant(const struct lab *lab, GError **error)
{
    const char *chosen = options_text(lab->options, "variant");
    const GPtrArray *variants = lab->sweep->suite->variants;
    g_autofree const char **names = g_new0(const char *, variants->len + 1);
    for (guint i = 0; i < variants->len; i++)
        names[i] = ((struct variant *)variants->pdata[i])->name;
    if (chosen && !variants->len)
        return fail(error, ERROR_INPUT, "--variant: the suite has no variants");
    return !chosen || g_strv_contains(names, chosen) || fail_unknown(error, "variant", chosen, names);
}

struct lab *lab_open(struct options *options, GError **error)
{
    g_autoptr(lab) lab = g_new(struct lab, 1);
    *lab = (struct lab){
        .options = options,
        .project = project_open(options, error),
        .benchmarks = g_ptr_array_new(),
        .counted = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, counted_free),
        .comparisons = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)comparison_free),
    };
    bool ready = lab->project && read_line(lab, error) && choose_benchmarks(lab, error) &&
                 (lab->sweep = sweep_from_options(options, lab->project, NULL, error)) && check_variant(lab, error) &&
                 (lab->store = store_open(lab->project->repository, error));
    return ready ? g_steal_pointer(&lab) : NULL;
}

void lab_free(struct lab *lab)
{
    g_hash_table_unref(lab->comparisons);
    g_hash_table_unref(lab->counted);
    g_ptr_array_unref(lab->benchmarks);
    g_clear_pointer(&lab->suite, suite_free);
    g_clear_pointer(&lab->commits, g_ptr_array_unref);
    store_free(lab->store);
    sweep_free(lab->sweep);
    g_clear_pointer(&lab->project, project_free);
    g_free(lab);
}

/* A sweep's sides describe their builds as the notes do. */
static struct job_sides *open_sides(struct lab *lab, struct job job, bool check_out, GError **error)
{
    job.variant = options_text(lab->options, "variant");
    job.benchmarks = (char *[]){NULL};
    job.counts = !job.samples;
    struct job_sides *sides = job_sides_open(lab->sweep, &job, check_out, error);
    for (guint i = 0; sides && i < lab->benchmarks->len; i++) {
        side_add_trial(sides->new, lab->benchmarks->pdata[i]);
        if (sides->old)
            side_add_trial(sides->old, lab->benchmarks->pdata[i]);
    }
    lab->builds += check_out ? 1 + (job.old != NULL) : 0;
    return sides;
}

/* Notes are only a cache, so whatever goes wrong here shows again when the commit is measured. */
static json_t *stored_counts(struct lab *lab, char *commit)
{
    g_autoptr(job_sides) sides =
        store_has(lab->store, commit) ? open_sides(lab, (struct job){.commit = commit}, false, NULL) : NULL;
    g_autoptr(results) stored = sides ? reuse_counts(lab->store, sides->new->results) : NULL;
    return stored ? results_to_json(stored) : NULL;
}

static struct results *counts_of(struct lab *lab, unsigned position, bool afresh, GError **error)
{
    char *commit = lab->commits->pdata[position];
    const struct counted *known = g_hash_table_lookup(lab->counted, commit);
    if (known && !(afresh && known->stored))
        return results_from_json(known->results, error);
    lab->reused -= known != NULL;

    struct counted counted = {afresh ? NULL : stored_counts(lab, commit), true};
    lab->reused += counted.results != NULL;
    if (!counted.results) {
        console_say("counting %.*s", SHORT_COMMIT, commit);
        g_autoptr(job_sides) sides = open_sides(lab, (struct job){.commit = commit}, true, error);
        if (!sides || !measure(PLAN_ALONE(sides->new), error))
            return NULL;
        counted = (struct counted){results_to_json(sides->new->results), false};
    }
    g_hash_table_insert(lab->counted, commit, g_memdup2(&counted, sizeof counted));
    return results_from_json(counted.results, error);
}

static bool ran_with_other_libraries(const struct comparison *comparison)
{
    array_foreach (const struct row *row, comparison->rows) {
        if (row->old && row->new &&
            row->verdict != VERDICT_FAILED &&g_strcmp0(fields_get(row->old->hashes, HASH_OUTSIDE),
                                                       fields_get(row->new->hashes, HASH_OUTSIDE)))
            return true;
    }
    return false;
}

static struct comparison *compare_counts(struct lab *lab, unsigned from, unsigned to, bool afresh, GError **error)
{
    g_autoptr(results) old = counts_of(lab, from, afresh, error);
    struct results *new = old ? counts_of(lab, to, afresh, error) : NULL;
    g_autoptr(comparison) comparison =
        new ? comparison_new(g_steal_pointer(&old), new, &lab->options->rules, error) : NULL;
    /* An update of the system since the counts were stored is no commit's doing. */
    if (comparison && !afresh && ran_with_other_libraries(comparison))
        return compare_counts(lab, from, to, true, error);
    return g_steal_pointer(&comparison);
}

static struct comparison *compare_live(struct lab *lab, unsigned from, unsigned to, bool timed, GError **error)
{
    struct job job = {.commit = lab->commits->pdata[to], .old = lab->commits->pdata[from], .samples = timed};
    console_say("%s %.*s against %.*s", timed ? "timing" : "counting", SHORT_COMMIT, job.commit, SHORT_COMMIT, job.old);
    g_autoptr(job_sides) sides = open_sides(lab, job, true, error);
    if (!sides || !measure_for_verdict(lab->options, sides->old, sides->new, error) || !interrupt_check(error))
        return NULL;
    return comparison_new(g_steal_pointer(&sides->old->results), g_steal_pointer(&sides->new->results),
                          &lab->options->rules, error);
}

const struct comparison *lab_compare(struct lab *lab, unsigned from, unsigned to, enum method method, GError **error)
{
    g_autofree char *key = g_strdup_printf("%u %u %d", from, to, method);
    struct comparison *comparison = g_hash_table_lookup(lab->comparisons, key);
    if (comparison)
        return comparison;
    comparison = method == METHOD_COUNTS ? compare_counts(lab, from, to, false, error)
                                         : compare_live(lab, from, to, method == METHOD_TIME, error);
    if (comparison)
        g_hash_table_insert(lab->comparisons, g_steal_pointer(&key), comparison);
    return comparison;
}
