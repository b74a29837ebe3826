#include "harness/app/bisect/line.h"

#include "harness/app/compare.h"
#include "harness/measure/measure.h"
#include "harness/process/interrupt.h"
#include "parsers/model/spelling.h"

static bool read_line(struct line *line, GError **error)
{
    const struct repository *repository = line->project->repository;
    g_autofree char *good = repository_resolve(repository, line->request->good, error);
    g_autofree char *bad = good ? repository_resolve(repository, line->request->bad, error) : NULL;
    line->commits = bad ? repository_line(repository, good, bad, error) : NULL;
    if (!line->commits)
        return false;
    if (line->commits->len < 2)
        fail(error, ERROR_INPUT, "GOOD and BAD are the same commit");
    else
        line->suite = project_suite(line->project, bad, NULL, error);
    return line->suite;
}

static bool choose_benchmarks(struct line *line, GError **error)
{
    char **globs = line->context->globs;
    array_foreach (struct benchmark *benchmark, line->suite->benchmarks)
        if (benchmark_selected(benchmark, globs))
            g_ptr_array_add(line->benchmarks, benchmark);
    return line->benchmarks->len ||
           fail(error, ERROR_INPUT, "no benchmark of %s matches '%s'", line->request->bad, globs ? *globs : "*");
}

static bool check_variant(const struct project *project, const char *chosen, GError **error)
{
    if (!chosen || project_variant(project, chosen))
        return true;
    g_autofree const char **names = g_new0(const char *, project->suite->variants->len + 1);
    unsigned count = 0;
    array_foreach (const struct variant *variant, project->suite->variants)
        names[count++] = variant->name;
    return count ? fail_unknown(error, "variant", chosen, names)
                 : fail(error, ERROR_INPUT, "--variant: the suite has no variants");
}

struct line *line_open(const struct context *context, const struct bisect_request *request, GError **error)
{
    g_autoptr(line) line = g_new(struct line, 1);
    *line = (struct line){
        .context = context,
        .request = request,
        .project = project_open(context->suite_path, error),
        .benchmarks = g_ptr_array_new(),
        .globs = g_strdupv(context->globs),
        .counted = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)results_free),
        .comparisons = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)comparison_free),
    };
    if (!line->project || !read_line(line, error) || !choose_benchmarks(line, error) ||
        !project_hold_suite(line->project, NULL, error) ||
        !settings_open_for_commits(&line->settings, context, 0, error) ||
        !check_variant(line->project, request->variant, error))
        return NULL;
    return g_steal_pointer(&line);
}

void line_free(struct line *line)
{
    g_hash_table_unref(line->comparisons);
    g_hash_table_unref(line->counted);
    g_ptr_array_unref(line->benchmarks);
    g_strfreev(line->globs);
    g_clear_pointer(&line->suite, suite_free);
    g_clear_pointer(&line->commits, g_ptr_array_unref);
    settings_clear(&line->settings);
    g_clear_pointer(&line->project, project_free);
    g_free(line);
}

/* The side is either counted or @timed, and the settings follow it until the next is opened. */
static struct side *open_side(struct line *line, const char *commit, bool timed, GError **error)
{
    line->settings.samples = timed;
    struct side *side =
        side_of_commit(line->project, commit, line->request->variant, false, &line->settings, NULL, error);
    if (!side)
        return NULL;
    if (timed)
        side->phases &= ~PHASE_COUNT;
    array_foreach (const struct benchmark *benchmark, line->benchmarks)
        side_add_trial(side, benchmark);
    side->globs = line->globs;
    line->builds++;
    return side;
}

static bool is_all_reused(const struct results *results)
{
    array_foreach (const struct result *row, results->rows)
        if (!row->reused)
            return false;
    return true;
}

static void keep_counts(struct line *line, char *commit, const struct results *results)
{
    if (g_hash_table_contains(line->counted, commit))
        return;
    line->reused += is_all_reused(results);
    g_hash_table_insert(line->counted, commit, results_copy(results));
}

static struct results *counts_of(struct line *line, unsigned position, GError **error)
{
    char *commit = line->commits->pdata[position];
    if (!g_hash_table_contains(line->counted, commit)) {
        line->context->say("counting %.*s", SHORT_COMMIT, commit);
        g_autoptr(side) side = open_side(line, commit, false, error);
        if (!side || !measure(PLAN_ALONE(side), error))
            return NULL;
        keep_counts(line, commit, side->results);
    }
    return results_copy(g_hash_table_lookup(line->counted, commit));
}

static struct comparison *compare_counts(struct line *line, unsigned from, unsigned to, GError **error)
{
    g_autoptr(results) old = counts_of(line, from, error);
    struct results *new = old ? counts_of(line, to, error) : NULL;
    return new ? comparison_new(g_steal_pointer(&old), new, &line->context->rules, error) : NULL;
}

static struct comparison *compare_live(struct line *line, unsigned from, unsigned to, bool timed, GError **error)
{
    char *earlier = line->commits->pdata[from], *later = line->commits->pdata[to];
    const struct rules *rules = &line->context->rules;
    line->context->say("%s %.*s against %.*s", timed ? "timing" : "counting", SHORT_COMMIT, later, SHORT_COMMIT,
                       earlier);
    g_autoptr(side) new = open_side(line, later, timed, error);
    g_autoptr(side) old = new ? open_side(line, earlier, timed, error) : NULL;
    if (!old || !measure_for_verdict(rules, old, new, error) || !interrupt_check(error))
        return NULL;
    if (!timed) {
        keep_counts(line, earlier, old->results);
        keep_counts(line, later, new->results);
    }
    return comparison_new(g_steal_pointer(&old->results), g_steal_pointer(&new->results), rules, error);
}

const struct comparison *line_compare(struct line *line, unsigned from, unsigned to, enum method method, GError **error)
{
    g_autofree char *key = g_strdup_printf("%u %u %d", from, to, method);
    struct comparison *comparison = g_hash_table_lookup(line->comparisons, key);
    if (comparison)
        return comparison;
    comparison = method == METHOD_COUNTS ? compare_counts(line, from, to, error)
                                         : compare_live(line, from, to, method == METHOD_TIME, error);
    if (comparison)
        g_hash_table_insert(line->comparisons, g_steal_pointer(&key), comparison);
    return comparison;
}
