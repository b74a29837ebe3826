#include "harness/app/sweep/work.h"

#include "compare/verdict/couples.h"
#include "compare/verdict/pair_rule.h"
#include "harness/app/compare.h"
#include "harness/app/privacy.h"
#include "harness/app/sweep/quiet.h"
#include "harness/app/sweep/rates.h"
#include "harness/app/sweep/stored.h"
#include "harness/measure/measure.h"
#include "harness/process/interrupt.h"
#include "parsers/model/thresholds.h"

#include <sched.h>

/* A benchmark whose medians are within their thresholds after this many pairs is not timed any further. */
#define SCREENING_PAIRS 20

/* Simulations are pinned, and two jobs that chose for themselves would often choose the same CPU. */
static void take_seat(struct seat seat, const cpu_set_t *available)
{
    cpu_set_t own;
    CPU_ZERO(&own);
    unsigned shares = MIN(seat.count, (unsigned)CPU_COUNT(available));
    for (unsigned cpu = 0, rank = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, available) && rank++ % shares == seat.index % shares)
            CPU_SET(cpu, &own);
    sched_setaffinity(0, sizeof own, &own);
}

static unsigned no_fewest_pairs(const struct result *row G_GNUC_UNUSED, const void *rules G_GNUC_UNUSED)
{
    return 0;
}

static bool seems_moved(const struct series *old, const struct series *new, double threshold)
{
    g_autoptr(GArray) pairs = couples_of_pairs(old, new);
    g_autofree double *fractions = pair_changes(pairs);
    return median_reaches(fractions, pairs->len, threshold, 1) || median_reaches(fractions, pairs->len, threshold, -1);
}

/* While both commits are built, more pairs settle a suspicion far more cheaply than a rerun would. */
static bool is_screened(const struct result *old, const struct result *new, unsigned rows, bool overtime,
                        const void *rules)
{
    if (overtime || pairs_settled(old, new, rules, rows))
        return true;
    g_autoptr(GTree) thresholds = fields_copy(new->thresholds);
    thresholds_override(thresholds, ((const struct rules *)rules)->thresholds);
    array_foreach (const struct series *after, new->samples) {
        const struct series *before = result_series(old, after->name);
        struct threshold threshold = thresholds_get(thresholds, after->name);
        if (before && threshold.gates &&
            (after->values->len < SCREENING_PAIRS || seems_moved(before, after, threshold.fraction)))
            return false;
    }
    return true;
}

/* Pairs are timed briefly, or for a rerun until there is a verdict. */
static bool take_samples(const struct rules *rules, const struct job *job, struct job_sides *sides, GError **error)
{
    if (!sides->old)
        return measure(PLAN_ALONE(sides->new), error);
    if (job->rerun)
        return measure_for_verdict(rules, sides->old, sides->new, error) && interrupt_check(error);
    /* The old side is not counted, so there are no counts to judge. */
    struct stopping_rule screening = {.pairs_needed = no_fewest_pairs, .pairs_settled = is_screened, .data = rules};
    return measure(&(struct plan){sides->old, sides->new, ALL_PHASES, &screening}, error);
}

/* With both commits in the id, either's note tells what its samples can be compared with. */
static void name_pairs(struct result *row, const char *prefix)
{
    array_foreach (struct series *series, row->samples) {
        GArray *batches = series->batches;
        for (guint j = 0; j < batches->len; j++) {
            struct batch *batch = &g_array_index(batches, struct batch, j);
            g_autofree char *random = g_steal_pointer(&batch->pair);
            batch->pair = random ? g_strdup_printf("%s%.8s", prefix, random) : NULL;
        }
    }
}

static void collect(const struct sweep *sweep, const struct job *job, struct side *side, GPtrArray *list)
{
    g_autofree char *prefix = job->old ? job_pair_prefix(job) : NULL;
    GPtrArray *rows = side->results->rows;
    side_guard_values(side);
    for (guint i = rows->len; i-- > 0;) {
        struct result *row = rows->pdata[i];
        if (row->samples->len) {
            if (sweep->passes)
                passes_finish(sweep->passes, row);
            rates_derive(row);
            name_pairs(row, prefix);
        } else if (row->status == STATUS_OK && job->samples && !result_count(row, "Ir")) {
            /* The other side failed, so it never ran. */
            g_ptr_array_remove_index(rows, i);
        }
    }
    if (rows->len)
        g_ptr_array_add(list, g_steal_pointer(&side->results));
}

GPtrArray *work_on(struct sweep *sweep, struct seat seat, const struct job *job, GError **error)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    g_autoptr(quiet) quiet = quiet_join(error);
    /* The driver has looked too, but it may run on a machine with another fingerprint. */
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    g_ptr_array_add(jobs, (void *)job);
    g_autoptr(GPtrArray) missing = quiet ? jobs_not_stored(sweep, jobs, error) : NULL;
    if (!missing)
        return NULL;
    if (!missing->len)
        return g_steal_pointer(&list);

    g_autoptr(job_sides) sides = job_sides_open(sweep, job, true, error);
    if (!sides)
        return NULL;
    if (!sides->new->trials->len)
        return g_steal_pointer(&list);
    sides->settings.jobs = MAX(sides->settings.jobs / seat.count, 1);
    cpu_set_t available;
    sched_getaffinity(0, sizeof available, &available);
    take_seat(seat, &available);
    bool counted =
        job_redraws(job)
            ? measure_for_verdict(&sweep->context->rules, sides->old, sides->new, error) && interrupt_check(error)
            : measure(&(struct plan){sides->old, sides->new, PHASE_BUILD | PHASE_COUNT, NULL}, error);
    sched_setaffinity(0, sizeof available, &available);
    if (!counted || (job->samples && !sides->new->broken &&
                     !(quiet_take_machine(quiet, error) && take_samples(&sweep->context->rules, job, sides, error))))
        return NULL;

    collect(sweep, job, sides->new, list);
    if (sides->old)
        collect(sweep, job, sides->old, list);
    return g_steal_pointer(&list);
}
