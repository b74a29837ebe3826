#include "harness/app/sweep/jobs.h"

#include "harness/measure/trial.h"

struct sweep *sweep_new(const struct context *context, const struct sweep_request *request, const char *suite_text,
                        GError **error)
{
    g_autoptr(sweep) sweep = g_new(struct sweep, 1);
    *sweep = (struct sweep){context, request, .project = project_open(context->suite_path, error)};
    bool ready = sweep->project && project_hold_suite(sweep->project, suite_text, error) &&
                 settings_open_for_commits(&sweep->settings, context, request->build_timeout, error) &&
                 check_refusal(request->build_timeout_refusal, error);
    return ready ? g_steal_pointer(&sweep) : NULL;
}

void sweep_free(struct sweep *sweep)
{
    project_free(sweep->project);
    settings_clear(&sweep->settings);
    passes_free(sweep->passes);
    g_free(sweep);
}

bool sweep_plan_passes(struct sweep *sweep, GError **error)
{
    char **lists = sweep->request->events;
    if (!sweep->settings.samples)
        return !lists || fail(error, ERROR_INPUT, "--events are counted in timed runs, so not with --measure counts");
    if (!check_refusal(sweep->request->events_refusal, error))
        return false;

    g_autofree char *all = lists ? g_strjoinv(",", lists) : NULL;
    g_auto(GStrv) words = g_strsplit_set(all ? all : "", ", \t", -1);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (char **word = words; *word; word++)
        if (**word && g_ascii_strcasecmp(*word, "none"))
            g_ptr_array_add(names, *word);
    g_ptr_array_add(names, NULL);
    sweep->passes =
        passes_plan(lists ? (char **)names->pdata : NULL, sweep->request->events_per_pass, sweep->settings.cpu, error);
    if (!sweep->passes)
        g_prefix_error(error, "--events: ");
    return sweep->passes;
}

static bool is_wanted(const struct sweep *sweep, const struct job *job, GHashTable *partners,
                      const struct benchmark *benchmark)
{
    bool is_named = !job->benchmarks ||
                    (benchmark->framework ? benchmark_selected(benchmark, job->benchmarks)
                                          : g_strv_contains((const char *const *)job->benchmarks, benchmark->name));
    if (!is_named || !benchmark_selected(benchmark, sweep->context->globs))
        return false;
    const struct benchmark *partner = partners ? g_hash_table_lookup(partners, benchmark->name) : NULL;
    if (!partner)
        return !partners;
    g_autofree char *own = benchmark_digest(benchmark), *other = benchmark_digest(partner);
    return g_str_equal(own, other);
}

static struct side *open_side(struct sweep *sweep, const struct job *job, struct job_sides *sides, bool check_out,
                              GError **error)
{
    const char *commit = sides->new ? job->old : job->commit;
    g_autoptr(GError) fault = NULL;
    struct side *side =
        side_of_commit(sweep->project, commit, job->variant, !check_out, &sides->settings, &fault, error);
    if (!side)
        return NULL;
    if ((sides->new && !job_redraws(job)) || !job->counts)
        side->phases &= ~PHASE_COUNT;

    side->globs = job->benchmarks ? job->benchmarks : sweep->context->globs;
    g_autoptr(GHashTable) partners = sides->new ? suite_index(sides->new->suite) : NULL;
    array_foreach (const struct benchmark *benchmark, side->suite->benchmarks) {
        struct trial *trial = is_wanted(sweep, job, partners, benchmark) ? side_add_trial(side, benchmark) : NULL;
        if (trial && fault) {
            g_autofree char *message = g_strconcat("the build has no valid suite: ", fault->message, NULL);
            result_fail(trial->result, STATUS_FAILED, message);
        }
    }
    return side;
}

struct job_sides *job_sides_open(struct sweep *sweep, const struct job *job, bool check_out, GError **error)
{
    g_autoptr(job_sides) sides = g_new0(struct job_sides, 1);
    sides->settings = sweep->settings;
    sides->settings.samples = job->samples;
    sides->settings.passes = sweep->passes && !job->rerun ? sweep->passes->lists : NULL;
    if (job->rerun)
        sides->settings.runs = 0;
    sides->new = open_side(sweep, job, sides, check_out, error);
    if (sides->new && job->old)
        sides->old = open_side(sweep, job, sides, check_out, error);
    return (job->old ? sides->old : sides->new) ? g_steal_pointer(&sides) : NULL;
}

void job_sides_free(struct job_sides *sides)
{
    side_free(sides->old);
    side_free(sides->new);
    g_free(sides);
}
