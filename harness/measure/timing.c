#include "harness/measure/timing.h"

#include "harness/measure/layout.h"
#include "harness/measure/region_rows.h"

#include <float.h>
#include <math.h>

#define BUDGET_RUNS 300
#define BUDGET_SECONDS 60
#define CASE_BUDGET_SECONDS 10 /* a framework has many rows, and their runs are short */
#define OVERTIME_BUDGETS 5

/* Stored samples: twenty a side let a rank test reach the confidence that a suite needs. */
#define ALONE_RUNS 20
#define ALONE_SECONDS 1
#define FEWEST_RUNS 5
#define RUNS_PER_PASS 10

/* Of the time that pairs take, the most that goes into fresh copies of their code. */
#define COPYING_SHARE 0.25

struct session {
    struct trial *trials[2];
    unsigned size;
    const struct timing *timing;
    struct batch origin;
    char **events; /* of the pass; NULL for the usual ones */
    char *first_outputs[2];
    GPtrArray *regions[2]; /* struct result, with the samples so far */
    unsigned runs;
    double copying_seconds;
};

/* Both runs of a pair get the same size of environment. The kernel gives each its own addresses. */
static void vary_layouts(struct session *session, double share, bool afresh)
{
    g_autoptr(GTimer) timer = g_timer_new();
    unsigned first = g_random_int_range(0, session->size);
    for (unsigned i = 0; session->size > 1 && i < session->size; i++) {
        struct trial *trial = session->trials[(first + i) % session->size];
        if (trial->stage)
            layout_vary(trial, share, afresh);
    }
    session->copying_seconds += g_timer_elapsed(timer, NULL);
}

/* Runs each trial once. False if one failed. */
static bool run_round(struct session *session)
{
    unsigned first = g_random_int_range(0, session->size);
    for (unsigned i = 0; i < session->size; i++) {
        unsigned index = (first + i) % session->size;
        struct trial *trial = session->trials[index];
        if (!trial_run(trial, session->events))
            return false;
        if (!session->first_outputs[index])
            session->first_outputs[index] = trial->side->executor->output_digest(trial);
    }
    return true;
}

static bool add_samples(struct session *session)
{
    for (unsigned i = 0; i < session->size; i++) {
        struct trial *trial = session->trials[i];
        g_autoptr(GError) problem = NULL;
        if (!trial->side->executor->add_samples(trial, trial->result, session->regions[i], &session->origin,
                                                &problem)) {
            trial_fail(trial, problem);
            return false;
        }
    }
    session->runs++;
    return true;
}

static bool pair_settled(const struct session *session, bool overtime)
{
    const struct stopping_rule *stopping = session->timing->stopping;
    const struct result *whole = session->trials[1]->result;
    unsigned rows = (session->trials[1]->side->results->rows->len + session->regions[1]->len) * ROWS_IN_RESERVE;
    array_foreach (struct result *new, session->regions[1]) {
        struct result *old = region_find(session->regions[0], new->region);
        fields_set_all(new->thresholds, whole->thresholds);
        new->gates = whole->gates;
        if (old && !stopping->pairs_settled(old, new, rows, overtime, stopping->data))
            return false;
    }
    return stopping->pairs_settled(session->trials[0]->result, whole, rows, overtime, stopping->data);
}

/* How much of the sampling is done, at worst; 1 or more when there is enough. */
static double share_done(const struct session *session, double seconds)
{
    const struct settings *settings = session->trials[0]->side->settings;
    const struct stopping_rule *stopping = session->timing->stopping;
    double runs = session->runs;
    double limit = session->trials[0]->benchmark->framework ? CASE_BUDGET_SECONDS : BUDGET_SECONDS;
    double budget = MAX(runs / BUDGET_RUNS, seconds / limit);
    if (settings->runs)
        return runs / settings->runs;
    if (session->size == 1)
        return MIN(runs / FEWEST_RUNS, MAX(budget, MIN(runs / ALONE_RUNS, seconds / ALONE_SECONDS)));

    unsigned needed = stopping->pairs_needed(session->trials[1]->result, stopping->data);
    double share = MIN(budget, runs / MAX(needed, FEWEST_RUNS));
    if (runs >= (needed ? 1 : FEWEST_RUNS) && pair_settled(session, share >= 1))
        return 1;
    /* Overtime has no share of its own in the progress, which must not go back. */
    return share >= 1 && budget < OVERTIME_BUDGETS ? 1 - DBL_EPSILON : share;
}

static bool sample(struct session *session)
{
    const struct settings *settings = session->trials[0]->side->settings;
    const struct timing *timing = session->timing;
    for (unsigned i = 0; i < settings->warm_ups; i++)
        if (!run_round(session))
            return false;

    g_autoptr(GTimer) timer = g_timer_new();
    double share = 0;
    while (share < 1) {
        settings->progress("Timing", session->trials[0]->benchmark->name, timing->position + share, timing->total);
        vary_layouts(session, g_random_double(),
                     session->copying_seconds <= COPYING_SHARE * g_timer_elapsed(timer, NULL));
        /* Regions are read after each run, and the first shows whether there are any. */
        bool is_series = session->size == 1 && settings->runs && session->runs && !session->regions[0]->len;
        session->trials[0]->series = is_series ? settings->runs - session->runs : 0;
        bool ran = run_round(session) && add_samples(session);
        session->trials[0]->series = 0;
        if (!ran)
            return false;
        share = share_done(session, g_timer_elapsed(timer, NULL));
    }
    return true;
}

/* Of a later pass only its events are kept: its times were taken with other counters attached. */
static void keep_events(struct result *pass, char **events, struct result *result)
{
    for (; *events; events++) {
        guint index;
        if (result_series(result, *events))
            continue;
        fields_set(result->absent, *events, fields_get(pass->absent, *events));
        if (g_ptr_array_find(pass->samples, result_series(pass, *events), &index))
            g_ptr_array_add(result->samples, g_ptr_array_steal_index(pass->samples, index));
    }
}

static bool sample_pass(struct session *session, char **events)
{
    const struct settings *settings = session->trials[0]->side->settings;
    g_autoptr(result) first = result_new(NULL), second = result_new(NULL);
    struct result *passes[] = {first, second};
    session->events = events;
    session->origin.pass++;
    for (unsigned run = 0; run < (settings->runs ? settings->runs : RUNS_PER_PASS); run++) {
        if (!run_round(session))
            return false;
        for (unsigned i = 0; i < MIN(session->size, G_N_ELEMENTS(passes)); i++)
            session->trials[i]->side->executor->add_samples(session->trials[i], passes[i], NULL, &session->origin,
                                                            NULL);
    }
    for (unsigned i = 0; i < MIN(session->size, G_N_ELEMENTS(passes)); i++)
        keep_events(passes[i], events, session->trials[i]->result);
    return true;
}

static void finish(struct trial *trial, const char *first_output)
{
    g_autofree char *last_output = trial->side->executor->output_digest(trial);
    fields_set(trial->result->hashes, HASH_OUTPUT, g_strcmp0(first_output, last_output) ? NULL : last_output);
    trial->timed = true;
    trial_set_pending(trial, ALL_SAMPLES, false);

    g_autoptr(GError) problem = NULL;
    if (!fields_get(trial->result->hashes, HASH_PROGRAMS) && !trial->side->executor->inspect(trial, &problem))
        trial_fail(trial, problem);
}

static void run_session(struct session *session)
{
    GPtrArray *passes = session->trials[0]->side->settings->passes;
    for (unsigned i = 0; i < session->size; i++)
        session->regions[i] = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    bool complete = sample(session);
    vary_layouts(session, NAN, false);
    array_foreach (char **events, passes)
        complete = complete && sample_pass(session, events);
    for (unsigned i = 0; i < session->size; i++) {
        if (complete) {
            trial_take_region_samples(session->trials[i], session->regions[i], session->runs);
            finish(session->trials[i], session->first_outputs[i]);
        } else {
            g_ptr_array_set_size(session->trials[i]->result->samples, 0);
        }
        g_ptr_array_unref(session->regions[i]);
        g_free(session->first_outputs[i]);
    }
}

void time_pair(struct trial *old, struct trial *new, const struct timing *timing)
{
    g_autofree char *pair = g_uuid_string_random();
    struct batch origin = {.machine = (char *)timing->machine, .pair = pair};
    run_session(&(struct session){.trials = {old, new}, .size = 2, .timing = timing, .origin = origin});
}

void time_alone(struct trial *trial, const struct timing *timing)
{
    struct batch origin = {.machine = (char *)timing->machine};
    run_session(&(struct session){.trials = {trial}, .size = 1, .timing = timing, .origin = origin});
}

bool trial_needs_samples(const struct trial *trial)
{
    return trial_alive(trial) && (trial->side->phases & PHASE_TIME) && !trial->timed;
}
