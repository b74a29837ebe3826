#include "harness/measure/build.h"

#include "harness/measure/trial.h"
#include "harness/process/ending.h"
#include "harness/process/environment.h"
#include "harness/process/interrupt.h"
#include "harness/process/script.h"

bool build_run(struct side *side, char **log_tail, GError **error)
{
    /* The user's own folder is built at its real path, which tools such as CMake remember. */
    struct checkout *checkout = side->checkout;
    const char *root = checkout->scratch ? checkout->shown : checkout->root;
    struct mounts mounts = {.checkout = checkout->root};
    g_autoptr(scratch) scratch = scratch_new(false, error);
    g_autoptr(launcher) launcher =
        scratch ? launcher_new(checkout->scratch && checkout->namespaces ? &mounts : NULL, error) : NULL;
    if (!launcher || !checkout_enter(checkout, error))
        return false;

    g_autofree char *directory = g_canonicalize_filename(checkout->folder, root);
    g_autofree char *log = g_build_filename(scratch->path, "log", NULL);
    g_autoptr(GTree) variables = environment_of_build(checkout, root, directory);
    if (side->variant)
        fields_set_all(variables, side->variant->variables);
    g_auto(GStrv) environment = environment_to_strings(variables);
    g_auto(GStrv) arguments = script_of_hook(side_build_command(side));
    struct launch launch = {
        .program = SCRIPT_SHELL,
        .arguments = arguments,
        .environment = environment,
        .directory = directory,
        .output = log,
        .errors = log,
        .timeout = side->settings->build_timeout,
        .keep_children = true,
        .cpu = -1,
    };
    g_auto(outcome) outcome = {0};
    bool ran = launcher_run(launcher, &launch, &outcome, error);
    g_clear_pointer(&launcher, launcher_free);
    checkout_leave(checkout);
    if (!ran || (outcome.ending == ENDED_EXIT && !outcome.code))
        return ran;

    g_autofree char *ending = ending_describe(&launch, &outcome);
    *log_tail = file_tail(log, side->conditions.passed);
    g_autofree char *place = script_failure_place(side_build_command(side), *log_tail);
    return fail(error, ERROR_MEASUREMENT, "the build %s%s%s", ending, place, checkout_advice(checkout, *log_tail));
}

bool side_build(struct side *side, GError **error)
{
    if (side->built || !side_build_command(side))
        return true;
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
