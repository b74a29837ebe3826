#include "harness/app/explain.h"

#include "compare/explain/estimated_stacks.h"
#include "harness/app/explaining.h"
#include "harness/measure/build.h"
#include "harness/measure/case_rows.h"
#include "harness/process/interrupt.h"
#include "parsers/import/import.h"
#include "parsers/profile/parts.h"

#include <unistd.h>

/* A pipe has been used up by now. */
static bool is_result_file(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || import_is_profile(path))
        return false;
    g_autoptr(results) results = import_file(path, NULL);
    return results || g_str_has_suffix(path, ".json");
}

static struct profile *read_side(const struct explain_request *request, const char *path, char **portion,
                                 GError **error)
{
    g_autoptr(GError) problem = NULL;
    struct profile *profile =
        profile_read_process(path, request->view.function ? PROFILE_LINES : PROFILE_FUNCTIONS, portion, &problem);
    if (!profile && is_result_file(path))
        fail(error, ERROR_INPUT,
             "%s: result files hold no functions; give two Cachegrind or Callgrind profiles, or --commands, --dirs or "
             "--revs",
             path);
    else if (!profile)
        g_propagate_error(error, g_steal_pointer(&problem));
    return profile;
}

/* As when --toggle-collect named a function that never ran; it would read as a fall of 100%. */
static bool check_not_empty(const struct profile *profile, const char *path, GError **error)
{
    for (guint event = 0; event < profile->events->len; event++)
        if (profile->totals[event])
            return true;
    return fail(error, ERROR_MEASUREMENT, "%s: this profile counted nothing", path);
}

static GPtrArray *explain_files(const struct explain_request *request, GError **error)
{
    const char *old_path = request->sides.operands[0], *new_path = request->sides.operands[1];
    g_autofree char *old_portion = NULL, *new_portion = NULL;
    g_autoptr(profile) old = read_side(request, old_path, &old_portion, error);
    g_autoptr(profile) new = old ? read_side(request, new_path, &new_portion, error) : NULL;
    if (!new || !check_not_empty(old, old_path, error) || !check_not_empty(new, new_path, error))
        return NULL;
    if (g_strcmp0(old_portion, new_portion)) {
        fail(error, ERROR_MEASUREMENT, "%s holds %s of its process, but %s holds %s", old_path,
             old_portion ? old_portion : "all", new_path, new_portion ? new_portion : "all");
        return NULL;
    }

    struct evidence evidence[] = {{old_path, old->command, old, .graph = old},
                                  {new_path, new->command, new, .graph = new}};
    g_autoptr(GPtrArray) explanations = g_ptr_array_new_with_free_func((GDestroyNotify)explanation_free);
    g_ptr_array_add(explanations, explanation_new(*new->command ? new->command : new_path, evidence));
    if (new_portion)
        explanation_footnote(explanations->pdata[0], "this is only %s of each process", new_portion);
    if (!explanation_add_counts(explanations->pdata[0], evidence, request->metric, error))
        return NULL;
    return g_steal_pointer(&explanations);
}

static bool check_metric(const char *typed, const struct simulator *simulator, GError **error)
{
    const struct metric *metric = metric_choose(typed, error);
    if (!metric)
        return false;
    if (!counted_by_function(metric, &tally_engine))
        return fail(error, ERROR_INPUT,
                    "--metric takes one of Cachegrind's counts, est_cycles, est_wall_ns, allocs, alloc_bytes, "
                    "peak_bytes or syscalls, not '%s'",
                    typed);
    if (!counted_by_function(metric, simulator->engine))
        return fail(error, ERROR_INPUT, "only the engine tally can explain %s", metric->name);
    enum simulated needed = g_str_has_prefix(metric->name, "est_") ? SIMULATE_ALL
                            : metric->name[0] == 'B'               ? SIMULATE_BRANCH
                            : g_pattern_match_simple("D*", metric->name) || g_pattern_match_simple("I?mr", metric->name)
                                ? SIMULATE_CACHE
                                : SIMULATE_NONE;
    return (simulator->simulated & needed) == needed || fail(error, ERROR_INPUT, "--sim leaves out %s", metric->name);
}

/* Refuses now what would otherwise fail after all the runs. */
static bool check_plan(const struct explain_request *request, const struct settings *settings, GError **error)
{
    if (!settings->simulator && request->draws_stacks)
        return fail(error, ERROR_INPUT, "stacks are drawn from counts; use --measure both");
    const char *metric = request->metric, *keep = request->keep;
    if (!settings->simulator && (keep || metric))
        return fail(error, ERROR_INPUT, "--keep and --metric need counts; use --measure both");
    if (request->view.ranking == RANK_TIME && !settings->samples)
        return fail(error, ERROR_INPUT, "--sort time needs --measure time or --measure both");
    if (metric && !check_metric(metric, settings->simulator, error))
        return false;
    if (keep && (g_mkdir_with_parents(keep, 0777) != 0 || access(keep, W_OK | X_OK) != 0))
        return fail_errno(error, ERROR_INPUT, "--keep: cannot write to %s", keep);
    return true;
}

static struct inquiry inquiry_of(const struct explain_request *request, const struct trial *trial)
{
    return (struct inquiry){
        .benchmark = trial->benchmark,
        .with_regions = true,
        .metric = request->metric ? metric_find_typed(request->metric)->name : NULL,
        .counts = trial->side->settings->simulator,
        .samples = trial->side->settings->samples,
        .without_graph = request->no_graph,
        .probe = request->probe,
        .keep = request->keep,
    };
}

static bool build(struct side *side, GError **error)
{
    if (!side_build(side, error))
        return false;
    if (!side->broken)
        return true;
    const struct result *row = ((struct trial *)side->trials->pdata[0])->result;
    return fail(error, ERROR_MEASUREMENT, "%s: %s\n%s", side->results->label, row->error,
                row->stderr_tail ? row->stderr_tail : "");
}

/* A framework's rows are known only once the sides are built. One of them that fails loses no other. */
static bool discover(const struct sides *sides, GError **error)
{
    sides_discover(sides->old, sides->new);
    const struct side *both[] = {sides->new, sides->old};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        array_foreach (const struct trial *trial, both[i]->trials) {
            const struct result *row = trial->result;
            if (row->status == STATUS_FAILED && !trial->benchmark->bench_case)
                return fail(error, ERROR_MEASUREMENT, "%s: '%s': %s\n%s", both[i]->results->label, row->name,
                            row->error, row->stderr_tail ? row->stderr_tail : "");
        }
    }
    return interrupt_check(error);
}

struct collection {
    const struct sides *sides;
    const GArray *inquiries;
    GPtrArray *explanations;
    bool has_skips;
};

static void keep_if_selected(struct explanation *explanation, guint index, void *data)
{
    struct collection *collection = data;
    const struct benchmark *benchmark = g_array_index(collection->inquiries, struct inquiry, index).benchmark;
    char **globs = collection->sides->context->globs;
    if (explanation->skipped) {
        collection->sides->context->say("'%s' is skipped on the %s", benchmark->name, explanation->error);
        collection->has_skips = true;
        explanation_free(explanation);
        return;
    }
    if (collection->sides->caveat)
        explanation_footnote(explanation, "%s", collection->sides->caveat);
    if (explanation->error || benchmark->bench_case || name_selected(benchmark->name, globs) ||
        name_selected(explanation->title, globs))
        g_ptr_array_add(collection->explanations, explanation);
    else
        explanation_free(explanation);
}

static GPtrArray *explain_live(const struct explain_request *request, const struct sides *sides, GError **error)
{
    if (!build(sides->new, error) || !build(sides->old, error) || !discover(sides, error))
        return NULL;
    g_autoptr(GHashTable) old_trials = trials_by_name(sides->old);
    g_autoptr(GArray) inquiries = g_array_new(false, false, sizeof(struct inquiry));
    array_foreach (struct trial *trial, sides->new->trials) {
        struct inquiry inquiry = inquiry_of(request, trial);
        if (g_hash_table_contains(old_trials, inquiry.benchmark->name))
            g_array_append_val(inquiries, inquiry);
        else
            sides->context->say("'%s' is new, so there is nothing to explain", inquiry.benchmark->name);
    }
    if (inquiries->len == 0) {
        fail(error, ERROR_MEASUREMENT, "no benchmark is on both sides");
        return NULL;
    }

    const char *labels[] = {sides->old->results->label, sides->new->results->label};
    g_autoptr(GPtrArray) explanations = g_ptr_array_new_with_free_func((GDestroyNotify)explanation_free);
    struct collection collection = {sides, inquiries, explanations, false};
    struct listener listener = {keep_if_selected, &collection};
    if (!inquiries_answer(sides->old, sides->new, inquiries, labels, listener, error))
        return NULL;
    if (explanations->len == 0 && collection.has_skips) {
        fail(error, ERROR_MEASUREMENT, "no benchmark runs on both sides");
        return NULL;
    }
    if (explanations->len == 0) {
        fail(error, ERROR_INPUT, "no region on both sides matches '%s'", sides->context->globs[0]);
        return NULL;
    }
    return g_steal_pointer(&explanations);
}

/* Sorts each explanation. A function that no benchmark has is an error. */
static bool conclude(const struct explain_request *request, GPtrArray *explanations, GError **error)
{
    const struct view_options *view = &request->view;
    bool failed = false, found = !view->function, probed = !request->probe;
    array_foreach (struct explanation *explanation, explanations) {
        explanation_sort(explanation, view->ranking);
        failed |= explanation->error != NULL;
        probed |= explanation->probed != NULL;
        if (request->draws_stacks && explanation->events->len && !explanation->stacks)
            explanation->stacks = estimated_stacks_new(explanation);
        if (explanation->error)
            continue;
        if (request->ranking_chosen && !ranking_possible(explanation, view->ranking))
            explanation_footnote(explanation, "cannot sort by %s, which was not measured",
                                 ranking_names[view->ranking]);
        g_autoptr(GPtrArray) matches = view->function ? explanation_find(explanation, view->function) : NULL;
        found |= matches && matches->len;
        if (matches && !matches->len)
            explanation_footnote(explanation, "no function '%s' ran", view->function);
    }
    return failed || (found && probed) ||
           fail(error, ERROR_INPUT,
                "found no function '%s' on either side; is it misspelled, stripped, or inlined without -g?",
                found ? request->probe : view->function);
}

bool app_explain(const struct context *context, const struct explain_request *request, struct explained *explained,
                 GError **error)
{
    *explained = (struct explained){.view = request->view};
    if (request->sides.kind == SIDES_FILES) {
        explained->explanations = explain_files(request, error);
    } else {
        const struct sides *sides = explained->sides = sides_open(context, &request->sides, error);
        if (!sides || !check_plan(request, &sides->settings, error))
            return false;
        explained->explanations = explain_live(request, sides, error);
        explained->view.roots[OLD] = source_root_of(sides->old);
        explained->view.roots[NEW] = source_root_of(sides->new);
    }
    return explained->explanations && conclude(request, explained->explanations, error);
}

void explained_clear(struct explained *explained)
{
    g_clear_pointer(&explained->explanations, g_ptr_array_unref);
    g_clear_pointer(&explained->sides, sides_free);
}
