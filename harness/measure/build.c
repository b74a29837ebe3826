#include "harness/measure/build.h"

#include "harness/measure/trial.h"
#include "harness/process/builds/cargo.h"
#include "harness/process/builds/kept.h"
#include "harness/process/ending.h"
#include "harness/process/environment.h"
#include "harness/process/files.h"
#include "harness/process/interrupt.h"
#include "harness/process/script.h"

#include <errno.h>
#include <string.h>

struct job {
    struct checkout *checkout;
    bool is_watched, is_kept;
    struct launch launch;
    struct outcome outcome;
    bool ran;
    GError *error;
};

static void run_job(void *data)
{
    struct job *job = data;
    struct checkout *checkout = job->checkout;
    struct mounts mounts = {.checkout = checkout->root};
    outcome_clear(&job->outcome);
    g_clear_error(&job->error);
    g_autoptr(launcher) launcher =
        launcher_new(checkout->scratch && checkout->namespaces ? &mounts : NULL, &job->error);
    job->ran = launcher && launcher_run(launcher, &job->launch, &job->outcome, &job->error);
}

static bool has_succeeded(const struct job *job)
{
    return job->ran && job->outcome.ending == ENDED_EXIT && !job->outcome.code;
}

/* Without another checkout there is nothing to mix up, and under the watch sudo cannot make anyone root. */
static bool can_be_watched(const struct checkout *checkout, const char *command)
{
    return checkout->foreign && (!geteuid() || !g_regex_match_simple("\\bsudo\\s", command, G_REGEX_RAW, 0));
}

static bool run_traced(struct job *job, struct trace *trace, GError **error)
{
    struct checkout *checkout = job->checkout;
    if (!checkout_enter(checkout, error))
        return false;
    if (!checkout->built_since) {
        /* Files are stamped by a clock that lags, and those of the build are to be told from the checkout's. */
        struct timespec now;
        signatures_settle();
        clock_gettime(CLOCK_REALTIME_COARSE, &now);
        checkout->built_since = now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000 + 1;
        signatures_settle();
    }
    if (job->is_watched)
        trace_run(trace, checkout->kept, run_job, job);
    if (!job->is_watched || (trace->wanted_privilege && !trace->refusal && !has_succeeded(job))) {
        trace->is_whole = false;
        run_job(job);
    }
    checkout_leave(checkout);
    array_foreach (const struct member *member, trace->family->members) {
        g_autoptr(GList) names = g_hash_table_get_keys(member->reads);
        for (GList *name = names; name; name = name->next)
            fields_set(checkout->read_by_build, name->data, "");
    }
    if (!job->ran)
        g_propagate_error(error, g_steal_pointer(&job->error));
    return job->ran;
}

/* An incremental build that fails or may be stale gives way to a clean one. */
static bool run_until_sure(struct job *job, const GPtrArray *given_up, GError **error)
{
    struct checkout *checkout = job->checkout;
    for (;;) {
        g_autoptr(trace) trace = trace_new(checkout, given_up);
        if (!run_traced(job, trace, error))
            return false;
        if (trace->refusal) {
            g_propagate_error(error, g_steal_pointer(&trace->refusal));
            return false;
        }
        if (!job->is_kept || (has_succeeded(job) ? kept_accept(checkout, trace) : kept_state(checkout) == KEPT_CLEAN))
            return true;
        if (!kept_start_afresh(checkout, error))
            return false;
    }
}

/* A process from outside the namespace finds nothing at the fixed path. */
static bool may_have_asked_daemon(const struct checkout *checkout, const char *log)
{
    if (!checkout->scratch || !checkout->namespaces || !log)
        return false;
    return (strstr(log, FIXED_ROOT "/") && strstr(log, strerrordesc_np(ENOENT))) ||
           g_regex_match_simple("sccache|daemon|server", log, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static const char *advice(const struct checkout *checkout, const char *log, bool is_relocated)
{
    if (is_relocated)
        return "; its paths into your work tree lead to this side's checkout, which has ignored files only if "
               "'shared:' lists them";
    if (may_have_asked_daemon(checkout, log))
        return "; if it uses a daemon such as sccache, which cannot see the checkout's fixed path, use --no-namespaces";
    return checkout_advice(checkout, log);
}

/* The user's own folder is built at its real path, which tools such as CMake remember. */
const char *build_root(const struct checkout *checkout)
{
    return checkout->scratch ? checkout->shown : checkout->root;
}

/* One command of a side's build. */
struct step {
    const char *name;
    char **arguments;   /* for the shell */
    const char *script; /* if they run one */
    const char *directory;
    GTree *variables; /* over the variant's; may be NULL */
    bool is_relocated;
    char **output; /* if set, it gets stdout, and the checkout is kept as the suite's own build left it */
};

static bool run_step(struct side *side, const struct step *step, char **log_tail, GError **error)
{
    struct checkout *checkout = side->checkout;
    const char *root = build_root(checkout);
    g_autoptr(scratch) scratch = scratch_new(false, error);
    if (!scratch)
        return false;

    g_autofree char *log = g_build_filename(scratch->path, "log", NULL);
    g_autofree char *output = g_build_filename(scratch->path, step->output ? "output" : "log", NULL);
    g_autoptr(GTree) extra = side->variant ? fields_copy(side->variant->variables) : fields_new();
    if (step->variables)
        fields_set_all(extra, step->variables);
    g_autoptr(GTree) variables = environment_of_build(checkout, extra, root, step->directory);
    g_autoptr(GPtrArray) given_up = checkout->foreign ? cargo_keep_inside(checkout, root, variables) : NULL;
    g_auto(GStrv) environment = environment_to_strings(variables);
    struct job job = {
        .checkout = checkout,
        .is_watched = can_be_watched(checkout, step->script ? step->script : ""),
        .is_kept = checkout->kept && !step->output,
        .launch = {.program = SCRIPT_SHELL,
                   .arguments = step->arguments,
                   .environment = environment,
                   .directory = step->directory,
                   .output = output,
                   .errors = log,
                   .timeout = side->settings->build_timeout,
                   .keep_children = true,
                   .cpu = -1},
    };
    bool ran = run_until_sure(&job, given_up, error);
    g_auto(outcome) outcome = job.outcome;
    if (!ran || has_succeeded(&job))
        return ran && (!step->output || g_file_get_contents(output, step->output, NULL, error));

    g_autofree char *ending = ending_describe(&job.launch, &outcome);
    *log_tail = file_tail(log, side->conditions.passed);
    g_autofree char *place = script_failure_place(step->script, *log_tail);
    return fail(error, ERROR_MEASUREMENT, "%s %s%s%s", step->name, ending, place,
                advice(checkout, *log_tail, step->is_relocated));
}

bool build_run(struct side *side, char **log_tail, GError **error)
{
    struct checkout *checkout = side->checkout;
    const char *root = build_root(checkout), *given = side_build_command(side);
    g_autofree char *directory = g_canonicalize_filename(checkout->folder, root);
    g_autofree char *command = checkout->scratch ? checkout_relocate(checkout, given, root) : g_strdup(given);
    g_auto(GStrv) arguments = script_of_hook(command);
    struct step step = {"the build", arguments, command, directory, .is_relocated = !g_str_equal(command, given)};
    return run_step(side, &step, log_tail, error);
}

char *build_step(struct side *side, char **arguments, const char *directory, GTree *own, char **log_tail,
                 GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, SCRIPT_SHELL, "-c", "exec -- \"$@\"", PACKAGE, NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    char *output = NULL;
    g_autofree char *name = g_strdup_printf("the build with '%s'", arguments[0]);
    run_step(side, &(struct step){name, all, NULL, directory, own, .output = &output}, log_tail, error);
    return output;
}

bool side_build(struct side *side, GError **error)
{
    if (side->built || kept_state(side->checkout) == KEPT_BUILT)
        return true;
    if (!side_build_command(side))
        return !side->checkout->kept || kept_accept(side->checkout, NULL);
    side->settings->progress("Building", side->results->label, 0, 0);
    g_autoptr(GError) problem = NULL;
    g_autofree char *log_tail = NULL;
    side->build_period.start = g_get_real_time();
    bool succeeded = side->executor->build(side, &log_tail, &problem);
    side->build_period.end = g_get_real_time();
    if (!interrupt_check(error))
        return false;

    side->built = true;
    side->broken = !succeeded;
    for (guint i = 0; side->broken && i < side->trials->len; i++) {
        struct trial *trial = side->trials->pdata[i];
        trial_fail(trial, problem);
        trial->result->stderr_tail = g_steal_pointer(&log_tail);
    }
    return true;
}
