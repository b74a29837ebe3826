#include "harness/measure/measure.h"

#include "harness/measure/build.h"
#include "harness/measure/case_rows.h"
#include "harness/measure/case_samples.h"
#include "harness/measure/counting.h"
#include "harness/measure/crew.h"
#include "harness/measure/redraw.h"
#include "harness/measure/region_rows.h"
#include "harness/measure/timing.h"
#include "harness/measure/worlds.h"
#include "harness/native/machine.h"
#include "harness/process/interrupt.h"

#include <stdatomic.h>

enum { OLD, NEW, SIDES };

/* One benchmark's trials; that of the old side may be NULL. */
struct match {
    struct trial *trials[SIDES];
};

struct counting {
    const char *phase; /* NULL if progress is reported elsewhere */
    atomic_uint done;
    unsigned total;
};

static void count_item(void *item, int cpu, void *data)
{
    struct trial *trial = item;
    struct counting *counting = data;
    bool was_open = trial->last_run;
    if (counting->phase)
        trial->side->settings->progress(counting->phase, trial->benchmark->name, counting->done, counting->total);
    if (was_open || trial_open(trial))
        (trial_needs_draws(trial) ? trial_redraw : trial_count)(trial, cpu);
    if (!was_open)
        trial_close(trial);
    crew_expect(trial, false);
    counting->done += !trial_needs_counts(trial);
}

static struct trial *trial_itself(void *item)
{
    return item;
}

struct question {
    const struct stopping_rule *stopping;
    unsigned rows;
    bool overtime;
};

static bool is_unsettled(const struct result *old, const struct result *new, const void *data)
{
    const struct question *question = data;
    return !question->stopping->counts_settled(old, new, question->rows, question->overtime, question->stopping->data);
}

static bool needs_confirming(const struct match *match, const struct trial *trial, const struct stopping_rule *stopping)
{
    struct trial *old = match->trials[OLD], *new = match->trials[NEW];
    if (!old || !trial_alive(old) || !trial_alive(new) || old->uncountable || new->uncountable ||
        !trial_is_counted(old) || !trial_is_counted(new))
        return false;
    if (!counts_confirmed(trial))
        return trials_any_row(old, new, stopping->counts_moved, stopping->data);
    unsigned rows = ROWS_IN_RESERVE * new->side->results->rows->len;
    struct question question = {stopping, rows, counts_budget_spent(trial, false)};
    return trial->result->stability == STABILITY_VARIES && !counts_budget_spent(trial, true) &&
           trials_any_row(old, new, is_unsettled, &question);
}

/*
 * Counts what is not counted yet, then repeats in rounds what seems to have moved, until it is decided. One side goes
 * first, as checkouts may take turns.
 */
static void count_matches(const struct match *matches, guint size, const struct stopping_rule *stopping, unsigned jobs,
                          bool hooks)
{
    for (bool confirming = false;; confirming = true) {
        g_autoptr(GPtrArray) trials = g_ptr_array_new();
        for (guint i = 0; i < size; i++) {
            for (int side = OLD; side < SIDES; side++)
                if (!trial_follow_world(matches[i].trials[side], matches[i].trials[SIDES - 1 - side]))
                    trial_follow_iterations(matches[i].trials[side], matches[i].trials[SIDES - 1 - side]);
            if (confirming)
                trials_plan_draws(matches[i].trials[OLD], matches[i].trials[NEW], stopping);
        }
        for (int side = OLD; side < SIDES; side++) {
            for (guint i = 0; i < size; i++) {
                struct trial *trial = matches[i].trials[side];
                if (trial && benchmark_has_hooks(trial->benchmark) == hooks &&
                    (trial_needs_counts(trial) || trial_needs_draws(trial) ||
                     (confirming && needs_confirming(&matches[i], trial, stopping)))) {
                    trial_set_pending(trial, ALL_COUNTS, true);
                    crew_expect(trial, true);
                    g_ptr_array_add(trials, trial);
                }
            }
        }
        if (confirming && (!trials->len || interrupt_signal()))
            return;
        struct counting counting = {.phase = hooks        ? NULL
                                             : confirming ? "Confirming"
                                                          : "Counting",
                                    .total = trials->len};
        trials_each(trials, trial_itself, jobs, count_item, &counting);
    }
}

static bool has_work(const struct match *match, const struct plan *plan)
{
    for (int side = OLD; side < SIDES; side++) {
        const struct trial *trial = match->trials[side];
        if (trial && (((plan->phases & PHASE_COUNT) &&
                       (trial_needs_counts(trial) || needs_confirming(match, trial, plan->stopping))) ||
                      ((plan->phases & PHASE_TIME) && trial_needs_samples(trial))))
            return true;
    }
    return false;
}

/* Hooks change the checkout, so a benchmark that has them is counted here too, between its setup and its cleanup. */
static void measure_by_itself(const struct match *match, unsigned phases, const struct timing *timing)
{
    struct trial *old = match->trials[OLD], *new = match->trials[NEW];
    const struct settings *settings = new->side->settings;
    bool times = (phases & PHASE_TIME) && (new->side->phases &PHASE_TIME);
    settings->progress(times ? "Timing" : "Counting", new->benchmark->name, timing->position, timing->total);
    for (int side = OLD; side < SIDES; side++)
        if (trial_alive(match->trials[side]))
            trial_open(match->trials[side]);

    bool one_folder = old && g_str_equal(old->side->checkout->root, new->side->checkout->root);
    if (phases & PHASE_COUNT)
        count_matches(match, 1, timing->stopping, one_folder ? 1 : settings->jobs, true);

    if (times)
        case_begin_timing(new);
    if (times && trial_needs_samples(old) && trial_needs_samples(new) && !interrupt_signal())
        time_pair(old, new, timing);
    if (times && trial_needs_samples(new) && !interrupt_signal())
        time_alone(new, timing);
    /* With the new side failed, there is nothing to compare them with. */
    if (trial_needs_samples(old) && !trial_alive(new))
        trial_set_pending(old, ALL_SAMPLES, false);

    for (int side = OLD; side < SIDES; side++)
        if (match->trials[side])
            trial_close(match->trials[side]);
}

static GArray *match_trials(const struct side *old, const struct side *new)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    if (old)
        array_foreach (struct trial *trial, old->trials)
            g_hash_table_insert(by_name, trial->benchmark->name, trial);
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(struct match));
    array_foreach (struct trial *trial, new->trials) {
        struct match match = {{[OLD] = g_hash_table_lookup(by_name, trial->benchmark->name), [NEW] = trial}};
        g_array_append_val(matches, match);
    }
    return matches;
}

static void add_machine(struct side *side, GTree *machine)
{
    if (side && machine)
        g_hash_table_insert(side->results->machines, g_strdup(fields_get(machine, "id")), g_tree_ref(machine));
}

bool measure(const struct plan *plan, GError **error)
{
    struct side *old = plan->old, *new = plan->new;
    const struct stopping_rule *stopping = plan->stopping;
    if (!side_build(new, error))
        return false;
    if (new->broken) {
        const GPtrArray *unmeasured = old ? old->trials : NULL;
        array_foreach (struct trial *trial, unmeasured)
            trial_set_unmeasured(trial);
        return true;
    }
    if (old && !side_build(old, error))
        return false;
    if (old) {
        old->other_build_period = new->build_period;
        new->other_build_period = old->build_period;
    }

    sides_discover(old, new);
    g_autoptr(GArray) matches = match_trials(old, new);
    if (plan->phases & PHASE_COUNT)
        count_matches((struct match *)matches->data, matches->len, stopping, new->settings->jobs, false);

    const struct settings *settings = new->settings;
    if (settings->preview && (plan->phases & new->phases) == ALL_PHASES && !interrupt_signal())
        settings->preview(old ? old->results : NULL, new->results, settings->preview_data);

    g_autoptr(GTree) machine = new->settings->samples ? machine_describe() : NULL;
    add_machine(old, machine);
    add_machine(new, machine);
    struct timing timing = {
        .machine = machine ? fields_get(machine, "id") : NULL, .stopping = stopping, .total = matches->len};
    for (; timing.position < matches->len && !interrupt_signal(); timing.position++) {
        const struct match *match = &g_array_index(matches, struct match, timing.position);
        if (has_work(match, plan))
            measure_by_itself(match, plan->phases, &timing);
        if (match->trials[OLD] && trial_alive(match->trials[NEW]))
            trials_check_regions(match->trials[OLD], match->trials[NEW]);
    }
    if (old)
        side_settle_regions(old);
    side_settle_regions(new);
    return interrupt_check(error);
}
