#include "harness/app/run.h"

#include "harness/measure/measure.h"
#include "harness/measure/verify.h"
#include "harness/process/interrupt.h"

#define FUNCTIONS_NAMED 5

/* False if the counts moved although nothing had said that they vary. */
static bool verify(const struct context *context, struct trial *trial)
{
    struct result *row = trial->result;
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) moved = trial_verify(trial, &problem);
    if (!moved) {
        trial_fail(trial, problem);
        return false;
    }
    if (!moved->len) {
        context->say("%s: the same counts under a changed caller", row->name);
        return true;
    }

    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(moved->len, FUNCTIONS_NAMED); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", (char *)moved->pdata[i]);
    if (moved->len > FUNCTIONS_NAMED)
        g_string_append_printf(names, " and %u more", moved->len - FUNCTIONS_NAMED);
    context->say("%s: under a changed caller, counts moved in %s", row->name, names->str);
    if (row->stability == STABILITY_VARIES)
        return true;
    result_add_cause(row, "differed under a changed caller");
    return false;
}

struct results *app_run(const struct context *context, const struct run_request *request, bool *steady, GError **error)
{
    g_autoptr(sides) sides = sides_open_here(context, &request->side, error);
    if (!sides)
        return NULL;
    if (request->verify && !sides->settings.simulator) {
        fail(error, ERROR_INPUT, "--verify checks counts, so it does not go with --measure time");
        return NULL;
    }

    struct side *side = sides->new;
    sides->settings.saved = request->saved;
    measure(PLAN_ALONE(side), NULL);
    unsigned done = 0;
    array_foreach (struct trial *trial, side->trials) {
        if (!request->verify || interrupt_signal())
            break;
        context->progress("Verifying", trial->benchmark->name, done++, side->trials->len);
        if (trial->result->count_runs)
            *steady &= verify(context, trial);
    }
    return g_steal_pointer(&side->results);
}
