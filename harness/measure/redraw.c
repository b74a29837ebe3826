#include "harness/measure/redraw.h"

#include "harness/measure/reusing.h"
#include "harness/process/interrupt.h"

#include <math.h>

/* Past the draws that any verdict may need, a side stops after this long. */
#define BUDGET_SECONDS 300

static bool can_redraw(const struct trial *trial)
{
    return trial_alive(trial) && trial_is_counted(trial) && trial->result->stability == STABILITY_EXACT &&
           !fields_get(trial->result->absent, ALL_DRAWS);
}

void trials_plan_draws(struct trial *old, struct trial *new, const struct stopping_rule *stopping)
{
    if (!stopping || !stopping->draws_wanted || !can_redraw(old) || !can_redraw(new))
        return;
    unsigned rows = new->side->results->rows->len;
    unsigned wanted = stopping->draws_wanted(old->result, new->result, rows, stopping->data);
    array_foreach (const struct result *row, new->regions) {
        const struct result *earlier = region_find(old->regions, row->region);
        unsigned own = earlier ? stopping->draws_wanted(earlier, row, rows, stopping->data) : 0;
        wanted = MAX(wanted, own);
    }
    if (wanted <= ASSURED_DRAWS || fmax(old->draw_seconds, new->draw_seconds) < BUDGET_SECONDS)
        old->draws_wanted = new->draws_wanted = wanted;
}

bool trial_needs_draws(const struct trial *trial)
{
    return can_redraw(trial) && trial->draws < trial->draws_wanted;
}

static GPtrArray *simulate_draw(struct trial *trial, unsigned draw, int cpu, GError **error)
{
    g_autofree char *purpose = g_strdup_printf("draw %u", draw);
    GPtrArray *stored = trial_recall_rows(trial, purpose);
    if (stored)
        return stored;

    struct request request = side_request(trial->side);
    request.cpu = cpu;
    request.draw = draw;
    request.draws_collectors = true;
    request.native_seconds = trial->native_seconds;
    request.records_inputs = trial->side->settings->memory;
    /* Another draw may use other files, so each has a manifest of its own. */
    struct stage *stage = trial->stage;
    struct manifest *usual = stage ? g_steal_pointer(&stage->manifest) : NULL;
    g_autoptr(count_run) run = trial->side->executor->simulate(trial, &request, error);
    g_autoptr(manifest) own = stage ? stage->manifest : NULL;
    if (stage)
        stage->manifest = usual;
    if (!run)
        return NULL;

    trial->draw_seconds += run->seconds;
    array_foreach (struct result *row, run->rows) {
        g_free(row->name);
        row->name = g_strdup(trial->result->name);
        row->stability = run->certificate.causes->len ? STABILITY_VARIES : STABILITY_EXACT;
    }
    region_find(run->rows, NULL)->manifest = g_steal_pointer(&own);
    trial_remember_rows(trial, run->rows, purpose);
    return g_ptr_array_ref(run->rows);
}

/* A framework may choose other iterations in each draw. A count that a draw lacks gets no later ones. */
static void add_draw(struct result *row, GPtrArray *drawn, unsigned earlier)
{
    const struct result *found = region_find(drawn, row->region);
    if (!found) {
        fields_set(row->absent, ALL_DRAWS, "one of them did not reach this region");
        return;
    }
    g_autoptr(result) part = result_copy(found);
    result_rescale(part, row->per);
    array_foreach (struct count *count, row->counts) {
        const struct count *other = result_count(part, count->name);
        if (other && count_draws(count) == earlier)
            count_add_draw(count, other->value);
    }
}

void trial_redraw(struct trial *trial, int cpu)
{
    for (; trial_needs_draws(trial); trial->draws++) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(GPtrArray) drawn = simulate_draw(trial, trial->draws + 1, cpu, &problem);
        if (g_error_matches(problem, BENCHGRIND_ERROR, ERROR_INTERRUPTED))
            return;
        if (!drawn) {
            bool left = g_error_matches(problem, BENCHGRIND_ERROR, ERROR_LEAVES_SEAL);
            g_autofree char *reason =
                g_strdup_printf("in draw %u, %s%s", trial->draws + 1, left ? "it reaches " : "", problem->message);
            fields_set(trial->result->absent, ALL_DRAWS, reason);
            array_foreach (struct result *row, trial->regions)
                fields_set(row->absent, ALL_DRAWS, reason);
            break;
        }
        add_draw(trial->result, drawn, trial->draws);
        array_foreach (struct result *row, trial->regions)
            add_draw(row, drawn, trial->draws);
    }
    trial_set_pending(trial, ALL_COUNTS, false);
}

static bool redraw_closed(struct trial *trial)
{
    if (!trial_needs_draws(trial))
        return false;
    trial_set_pending(trial, ALL_COUNTS, true);
    if (trial_open(trial))
        trial_redraw(trial, -1);
    trial_close(trial);
    return true;
}

void sides_redraw(const struct side *old, const struct side *new, const struct stopping_rule *stopping)
{
    array_foreach (struct trial *earlier, old->trials) {
        g_autofree char *key = result_key(earlier->result);
        array_foreach (struct trial *later, new->trials) {
            g_autofree char *other = result_key(later->result);
            for (bool drew = g_str_equal(key, other); drew && !interrupt_signal();) {
                trials_plan_draws(earlier, later, stopping);
                drew = redraw_closed(earlier);
                drew |= redraw_closed(later);
            }
        }
    }
}
