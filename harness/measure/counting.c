#include "harness/measure/counting.h"

#include "harness/measure/programs.h"
#include "harness/simulate/certificate.h"
#include "harness/simulate/simulation.h"

#include <stdlib.h>

#define RUNS_FOR_SPREAD 5
#define RUNS_FOR_VERDICT 10 /* of counts that vary and seem to have moved */
#define RUNS_TO_SETTLE 3

#define CLOCK_RATE 4
#define CLOCK_STEERED_SHARE 0.1 /* with less work behind the clock, it cannot hide much */
#define CLOCK_BOUND_CHANGE 0.05

/* The sum over all processes, or NULL. */
static struct result *add_up(GPtrArray *profiles, GError **error)
{
    g_autoptr(profile) sum = simulation_sum(profiles, error);
    if (!sum)
        return NULL;
    g_autoptr(result) run = result_new(NULL);
    for (guint i = 0; i < sum->events->len; i++)
        result_set_count(run, sum->events->pdata[i], sum->totals[i]);
    result_estimate_cycles(run);
    if (!result_count(run, "Ir") || !result_count(run, "Ir")->value) {
        fail(error, ERROR_MEASUREMENT, "no instruction was counted");
        return NULL;
    }
    return g_steal_pointer(&run);
}

static int64_t instructions_of(const struct result *run)
{
    return result_count(run, "Ir")->value;
}

static bool same_counts(const struct result *a, const struct result *b)
{
    for (guint i = 0; i < a->counts->len; i++) {
        const struct count *count = a->counts->pdata[i], *other = result_count(b, count->name);
        if (!other || count->value != other->value)
            return false;
    }
    return true;
}

static struct result *last_run(const struct trial *trial)
{
    return trial->runs->pdata[trial->runs->len - 1];
}

/* Adds one run to the trial. Returns its profiles, for the certificate. */
static GPtrArray *simulate(struct trial *trial, const struct request *request, GError **error)
{
    g_autoptr(GPtrArray) profiles = simulation_run(trial->stage, request, error);
    struct result *run = profiles ? add_up(profiles, error) : NULL;
    if (!run)
        return NULL;
    g_ptr_array_add(trial->runs, run);
    g_autofree char *output = stage_output_digest(trial->stage);
    fields_set(run->hashes, HASH_OUTPUT, output);

    g_auto(certificate) certificate = certificate_read(profiles);
    for (guint i = 0; i < certificate.causes->len; i++)
        result_add_cause(run, certificate.causes->pdata[i]);
    if (certificate.pinned && !run->causes->len)
        run->stability = STABILITY_EXACT;
    return g_steal_pointer(&profiles);
}

static bool simulate_again(struct trial *trial, const struct request *request, GError **error)
{
    g_autoptr(GPtrArray) profiles = simulate(trial, request, error);
    return profiles;
}

/* A first run may leave caches behind, as Python does. Only what later runs count is the same for everyone. */
static bool settle(struct trial *trial, const struct request *request, GError **error)
{
    for (int run = 1; run < RUNS_TO_SETTLE; run++) {
        if (!simulate_again(trial, request, error))
            return false;
        bool settled =
            last_run(trial)->stability != STABILITY_EXACT || same_counts(trial->runs->pdata[0], last_run(trial));
        g_ptr_array_remove_index(trial->runs, 0);
        if (settled)
            return true;
    }
    result_add_cause(last_run(trial), "files that earlier runs wrote");
    return true;
}

/* A loop that runs for a fixed time keeps its counts however slow its body gets. A faster clock shows it up. */
static bool check_clock(struct trial *trial, struct request request, GError **error)
{
    request.simulated = SIMULATE_NONE;
    request.clock_rate = CLOCK_RATE;
    g_autoptr(GPtrArray) profiles = simulation_run(trial->stage, &request, error);
    g_autoptr(result) faster = profiles ? add_up(profiles, error) : NULL;
    if (!faster)
        return false;
    int64_t usual = instructions_of(last_run(trial));
    trial->result->clock_bound = llabs(instructions_of(faster) - usual) > CLOCK_BOUND_CHANGE * usual;
    return true;
}

static bool count_first(struct trial *trial, const struct request *request, GError **error)
{
    g_autoptr(GPtrArray) profiles = simulate(trial, request, error);
    if (!profiles)
        return false;
    g_auto(certificate) certificate = certificate_read(profiles);
    bool steered = !trial->benchmark->real_clock &&
                   certificate.clock_steered > CLOCK_STEERED_SHARE * instructions_of(last_run(trial));
    return programs_inspect(trial, certificate.objects, error) &&
           (!certificate.wrote_files || settle(trial, request, error)) &&
           (!steered || check_clock(trial, *request, error));
}

static int compare_values(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static void summarise_count(const struct trial *trial, const char *name)
{
    guint size = 0;
    g_autofree int64_t *values = g_new(int64_t, trial->runs->len);
    for (guint i = 0; i < trial->runs->len; i++) {
        const struct count *count = result_count(trial->runs->pdata[i], name);
        if (!count)
            return;
        values[size++] = count->value;
    }
    qsort(values, size, sizeof *values, compare_values);
    struct count *count = result_set_count(trial->result, name, values[size / 2]);
    count->min = values[0];
    count->max = values[size - 1];
}

static void summarise(struct trial *trial)
{
    struct result *result = trial->result, *first = trial->runs->pdata[0];
    for (guint i = 0; i < first->counts->len; i++)
        summarise_count(trial, ((struct count *)first->counts->pdata[i])->name);
    result->count_runs = trial->runs->len;
    result->stability = first->stability;

    const char *output = fields_get(first->hashes, HASH_OUTPUT);
    bool differed = false;
    for (guint i = 0; i < trial->runs->len; i++) {
        const struct result *run = trial->runs->pdata[i];
        for (guint j = 0; j < run->causes->len; j++)
            result_add_cause(result, run->causes->pdata[j]);
        differed |= !same_counts(first, run);
        if (g_strcmp0(output, fields_get(run->hashes, HASH_OUTPUT)))
            output = NULL;
    }
    if (differed && result->stability != STABILITY_VARIES)
        result_add_cause(result, "differed from run to run");
    fields_set(result->hashes, HASH_OUTPUT, output);
}

bool counts_confirmed(const struct trial *trial)
{
    static const unsigned runs[] = {
        [STABILITY_EXACT] = 1, [STABILITY_UNCHECKED] = RUNS_FOR_SPREAD, [STABILITY_VARIES] = RUNS_FOR_VERDICT};
    return trial->runs->len >= runs[trial->result->stability];
}

static bool count(struct trial *trial, int cpu, GError **error)
{
    struct request request = side_request(trial->side);
    request.cpu = cpu;
    bool confirming = trial->runs->len;
    if (!confirming && !count_first(trial, &request, error))
        return false;
    for (;;) {
        summarise(trial);
        bool spread_known = trial->result->stability != STABILITY_VARIES || trial->runs->len >= RUNS_FOR_SPREAD;
        if (confirming ? counts_confirmed(trial) : spread_known)
            return true;
        if (!simulate_again(trial, &request, error))
            return false;
    }
}

/* The samples can still be had, if they are wanted. */
static void give_up_counts(struct trial *trial, const char *reason, const char *stderr_tail)
{
    struct result *result = trial->result;
    trial->uncountable = true;
    result_fail(result, STATUS_FAILED, reason);
    result->stderr_tail = g_strdup(stderr_tail);
    if (!trial->side->settings->samples)
        return;
    result->status = STATUS_OK;
    g_clear_pointer(&result->error, g_free);
    fields_set(result->absent, ALL_COUNTS, reason);
    trial_set_pending(trial, ALL_SAMPLES, true);
}

/* A native run tells whether the program fails anyway, and shows where it hangs. */
static void handle_failure(struct trial *trial, const GError *problem)
{
    struct stage *stage = trial->stage;
    g_autofree char *stderr_tail = g_strdup(stage->stderr_tail);
    g_autoptr(GError) native_problem = NULL;
    bool may_be_valgrind = stage->command_failed && !stage->crashed && stage->ending != ENDED_OUTLIVED;

    if (g_error_matches(problem, BENCHGRIND_ERROR, ERROR_NOT_COUNTED)) {
        give_up_counts(trial, problem->message, NULL);
    } else if (!may_be_valgrind) {
        trial_fail(trial, problem);
    } else if (!trial_run(trial, NULL, &native_problem)) {
        trial_fail(trial, native_problem);
    } else {
        g_autofree char *reason = g_strconcat(problem->message, " under Valgrind, but not in a native run", NULL);
        give_up_counts(trial, reason, stderr_tail);
    }
}

void trial_count(struct trial *trial, int cpu)
{
    const struct settings *settings = trial->side->settings;
    g_autoptr(GError) problem = NULL;
    if (!trial->result->engine)
        trial->result->engine = g_strdup(settings->simulator->engine->name);
    trial_set_pending(trial, ALL_COUNTS, true);

    /* A simulation would take a hundred times as long to find a hang, but counts alone should cost nothing more. */
    bool try_natively = !trial->runs->len && (settings->samples || settings->timeout || trial->benchmark->timeout);
    if (try_natively && !trial_run(trial, NULL, &problem))
        trial_fail(trial, problem);
    else if (!count(trial, cpu, &problem))
        handle_failure(trial, problem);
    else
        trial_set_pending(trial, ALL_COUNTS, false);
}

bool trial_needs_counts(const struct trial *trial)
{
    return trial_alive(trial) && trial->side->settings->simulator && !trial->runs->len && !trial->uncountable;
}
