/* The native half of profiles.h: pairs of runs under the sampler or under probes. */
#include "harness/measure/case_samples.h"
#include "harness/measure/profiles.h"
#include "harness/measure/programs.h"
#include "harness/process/ending.h"
#include "parsers/function_name.h"

struct method {
    const char *phase;
    unsigned fewest_pairs, wanted_pairs;
    double wanted_seconds, budget_seconds;
    bool (*run)(struct subject *subject, const struct launch *launch, struct outcome *outcome, GError **error);
};

#define BUDGET_PAIRS 300

struct session {
    struct subject *const *pair;
    const struct method *method;
    const char *function; /* to probe, or NULL */
    pair_listener *listen;
    void *data;
};

static bool run_sampled(struct subject *subject, const struct launch *launch, struct outcome *outcome, GError **error)
{
    if (!subject->sampling)
        subject->sampling = sampling_new();
    subject->sampling->keeps_stacks = subject->samples_stacks;
    return sampling_run(subject->sampling, subject->trial->stage->launcher, launch, outcome, error);
}

static bool run_probed(struct subject *subject, const struct launch *launch, struct outcome *outcome, GError **error)
{
    return probe_run(subject->probe, subject->trial->stage->launcher, launch, outcome, error);
}

/* Twenty pairs keep Student's factor near its limit. One probed run already gives the calls, and may take minutes. */
static const struct method sampling_method = {"Sampling", 5, 20, 4, 60, run_sampled};
static const struct method probing_method = {"Probing", 1, 10, 0, 10, run_probed};

/* Follow it with checkout_leave(). */
static bool begin_run(struct trial *trial, struct launch *launch, GError **error)
{
    if (trial->benchmark->server)
        return fail(error, ERROR_MEASUREMENT, "a server cannot be sampled or probed; use --measure counts");
    if (!stage_prepare(trial->stage, launch, error))
        return false;
    launch->cpu = trial->side->settings->cpu;
    return checkout_enter(trial->side->checkout, error);
}

struct observation {
    struct subject *subject;
    const struct method *method;
};

static bool observe(void *data, GError **error)
{
    struct subject *subject = ((struct observation *)data)->subject;
    const struct method *method = ((struct observation *)data)->method;
    struct trial *trial = subject->trial;
    struct launch launch;
    if (!begin_run(trial, &launch, error))
        return false;
    g_auto(outcome) outcome = {0};
    bool ran = method->run(subject, &launch, &outcome, error);
    checkout_leave(trial->side->checkout);
    if (!ran || (outcome.ending == ENDED_EXIT && trial->benchmark->good_exits[outcome.code]))
        return ran;
    g_autofree char *ending = ending_describe(&launch, &outcome);
    return fail(error, ERROR_MEASUREMENT, "the command %s", ending);
}

static bool run_once(struct subject *subject, const struct method *method, GError **error)
{
    struct observation observation = {subject, method};
    return subject->trial->benchmark->bench_case ? case_observe(subject->trial, observe, &observation, error)
                                                 : observe(&observation, error);
}

static bool symbol_matches(const char *symbol, const char *function)
{
    g_autofree char *name = function_name_normalise(symbol, NULL);
    return g_str_equal(symbol, function) || function_name_matches(name, function);
}

static bool set_probes(struct subject *subject, const char *function, GError **error)
{
    struct trial *trial = subject->trial;
    struct launch launch;
    if (!begin_run(trial, &launch, error))
        return false;
    subject->probe = probe_new(function, symbol_matches, trial->stage->launcher, &launch, &subject->probe_refusal);
    checkout_leave(trial->side->checkout);
    return true;
}

static bool make_ready(struct subject *subject, const char *function, GError **error)
{
    struct trial *trial = subject->trial;
    if (!trial_open(trial))
        return false;
    for (unsigned i = 0; i < trial->side->settings->warm_ups; i++)
        if (!trial_run(trial, NULL))
            return false;
    if (function && !set_probes(subject, function, error))
        return false;
    return subject_is_counted(subject) || programs_inspect(trial, error);
}

static double share_done(const struct session *session, double pairs, double seconds)
{
    const struct method *method = session->method;
    unsigned fixed = session->pair[0]->trial->side->settings->runs;
    if (fixed)
        return pairs / fixed;
    double wanted = MIN(pairs / method->wanted_pairs, method->wanted_seconds ? seconds / method->wanted_seconds : 1);
    double budget = MAX(pairs / BUDGET_PAIRS, seconds / method->budget_seconds);
    return MIN(pairs / method->fewest_pairs, MAX(wanted, budget));
}

/* Returns the trial that failed, or NULL. */
static struct trial *run_pairs(const struct session *session, GError **error)
{
    struct subject *const *pair = session->pair;
    for (int side = 0; side < 2; side++)
        if (!make_ready(pair[side], session->function, error))
            return pair[side]->trial;
    if (session->function && !pair[0]->probe && !pair[1]->probe)
        return NULL;

    g_autoptr(GTimer) timer = g_timer_new();
    double share = 0;
    for (unsigned pairs = 1; share < 1; pairs++) {
        pair[0]->trial->side->settings->progress(session->method->phase, pair[0]->trial->benchmark->name, share, 1);
        for (int first = g_random_boolean(), turn = 0; turn < 2; turn++) {
            struct subject *subject = pair[first ^ turn];
            if ((!session->function || subject->probe) && !run_once(subject, session->method, error))
                return subject->trial;
        }
        session->listen(pair, session->data);
        share = share_done(session, pairs, g_timer_elapsed(timer, NULL));
    }
    return NULL;
}

static void run_session(const struct session *session)
{
    g_autoptr(GError) problem = NULL;
    struct trial *failed = run_pairs(session, &problem);
    if (problem)
        trial_fail(failed, problem);
    for (int side = 0; side < 2; side++)
        trial_close(session->pair[side]->trial);
}

void pair_sample(struct subject *const pair[2], pair_listener *listen, void *data)
{
    run_session(&(struct session){pair, &sampling_method, NULL, listen, data});
}

void pair_probe(struct subject *const pair[2], const char *function, pair_listener *listen, void *data)
{
    run_session(&(struct session){pair, &probing_method, function, listen, data});
}
