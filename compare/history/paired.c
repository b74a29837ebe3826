#include "compare/history/paired.h"

#include "compare/verdict/couples.h"
#include "compare/verdict/pair_rule.h"
#include "parsers/notes/glance.h"

#include <string.h>

/* A run bears a step out if its own median reaches this share of the threshold. */
#define SUPPORTING_SHARE 0.5

/* The new side of a batch, waiting for the old one. */
struct half {
    const struct trend *trend;
    unsigned from, to;
    struct glanced_batch batch;
    double values[];
};

/* All pairs of one metric between two commits. */
struct trial {
    struct track *track;
    const struct trend *trend;
    struct timing timing;
    char last_pair[GLANCE_ID_SIZE];
    GArray *pairs;           /* struct couple */
    unsigned slower, faster; /* the runs that bear out a step in each direction */
};

struct pairing {
    struct history *history;
    GHashTable *positions; /* from a commit's first digits to its position plus 1 */
    GHashTable *machines;
    GHashTable *halves; /* from a track to its struct half items */
    GPtrArray *open;    /* struct trial: those from the present commit */
    GPtrArray *moved;   /* struct trial: those whose median is past the threshold */
    unsigned trials;
};

static void trial_free(struct trial *trial)
{
    g_array_unref(trial->pairs);
    g_free(trial);
}

struct pairing *pairing_new(struct history *history)
{
    struct pairing *pairing = g_new(struct pairing, 1);
    *pairing = (struct pairing){
        .history = history,
        .positions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .machines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_tree_unref),
        .halves = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .open = g_ptr_array_new(),
        .moved = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free),
    };
    for (guint i = 0; i < history->revisions->len; i++)
        g_hash_table_insert(pairing->positions, g_strndup(history_revision(history, i)->id, PAIR_DIGITS),
                            GUINT_TO_POINTER(i + 1));
    return pairing;
}

void pairing_free(struct pairing *pairing)
{
    g_hash_table_unref(pairing->positions);
    g_hash_table_unref(pairing->machines);
    g_hash_table_unref(pairing->halves);
    g_ptr_array_unref(pairing->open);
    g_ptr_array_unref(pairing->moved);
    g_free(pairing);
}

void pairing_add_machines(struct pairing *pairing, GHashTable *machines)
{
    GHashTableIter iterator;
    void *id, *fields;
    for (g_hash_table_iter_init(&iterator, machines); g_hash_table_iter_next(&iterator, &id, &fields);)
        g_hash_table_insert(pairing->machines, g_strdup(id), g_tree_ref(fields));
}

/* The position of the commit whose digits start @text; G_MAXUINT if the history lacks it. */
static unsigned position_of(const struct pairing *pairing, const char *text)
{
    char digits[PAIR_DIGITS + 1];
    g_strlcpy(digits, text, sizeof digits);
    return GPOINTER_TO_UINT(g_hash_table_lookup(pairing->positions, digits)) - 1;
}

static struct trial *open_trial(struct pairing *pairing, struct track *track, const struct half *half)
{
    for (guint i = pairing->open->len; i--;) {
        struct trial *trial = pairing->open->pdata[i];
        if (trial->track != track)
            break;
        if (trial->trend == half->trend && trial->timing.to == half->to)
            return trial;
    }
    struct trial *trial = g_new(struct trial, 1);
    *trial = (struct trial){.track = track,
                            .trend = half->trend,
                            .timing = {half->from, half->to, 0},
                            .pairs = g_array_sized_new(FALSE, FALSE, sizeof(struct couple), half->batch.size)};
    g_ptr_array_add(pairing->open, trial);
    return trial;
}

static void join(struct pairing *pairing, struct track *track, const struct half *new, const struct glanced_batch *old)
{
    struct trial *trial = open_trial(pairing, track, new);
    trial->timing.runs += !g_str_equal(trial->last_pair, old->pair);
    g_strlcpy(trial->last_pair, old->pair, sizeof trial->last_pair);

    const char *machine = g_string_chunk_insert_const(pairing->history->strings, old->machine);
    g_autofree double *values = g_new(double, old->size);
    glance_samples(old, values);
    double resolution = resolution_of(new->trend->metric);
    guint count = MIN(old->size, new->batch.size);
    g_autoptr(GArray) pairs = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(struct couple)), count);
    for (guint i = 0; i < count; i++)
        g_array_index(pairs, struct couple, i) = (struct couple){machine, values[i], new->values[i], resolution};
    g_array_append_vals(trial->pairs, pairs->data, count);

    g_autofree double *fractions = pair_changes(pairs);
    double least = trial->trend->threshold * SUPPORTING_SHARE;
    trial->slower += count && median_reaches(fractions, count, least, 1);
    trial->faster += count && median_reaches(fractions, count, least, -1);
}

static void add_batch(struct pairing *pairing, struct track *track, const struct trend *trend, GPtrArray *halves,
                      const struct glanced_batch *batch, unsigned commit)
{
    if (strlen(batch->pair) < 2 * PAIR_DIGITS + 2 || strncmp(batch->pair + PAIR_DIGITS, "..", 2) != 0)
        return;
    unsigned from = position_of(pairing, batch->pair), to = position_of(pairing, batch->pair + PAIR_DIGITS + 2);
    if (to == commit && from < to) {
        struct half *half = g_malloc(sizeof *half + batch->size * sizeof(double));
        *half = (struct half){trend, from, to, *batch};
        glance_samples(batch, half->values);
        g_ptr_array_add(halves, half);
    }
    for (guint i = 0; from == commit && i < halves->len; i++) {
        const struct half *half = halves->pdata[i];
        if (half->trend == trend && half->batch.pass == batch->pass && g_str_equal(half->batch.pair, batch->pair) &&
            g_str_equal(half->batch.machine, batch->machine)) {
            join(pairing, track, half, batch);
            g_ptr_array_remove_index(halves, i);
            break;
        }
    }
}

void pairing_add_row(struct pairing *pairing, struct track *track, const struct note_row *row, unsigned commit)
{
    if (!strstr(row->details, "\"pair\":"))
        return;
    GPtrArray *halves = g_hash_table_lookup(pairing->halves, track);
    if (!halves)
        g_hash_table_insert(pairing->halves, track, halves = g_ptr_array_new_with_free_func(g_free));
    for (guint i = halves->len; i--;)
        if (((struct half *)halves->pdata[i])->from > commit)
            g_ptr_array_remove_index(halves, i);

    array_foreach (const struct trend *trend, track->trends) {
        if (trend->kind != METRIC_SAMPLE || isnan(trend->threshold))
            continue;
        struct batch_cursor cursor = glance_batches(row, trend->metric);
        for (struct glanced_batch batch; glance_next_batch(&cursor, &batch);)
            add_batch(pairing, track, trend, halves, &batch, commit);
    }
}

static int compare_trials(const void *a, const void *b)
{
    const struct trial *first = *(struct trial *const *)a, *second = *(struct trial *const *)b;
    if (first->trend != second->trend)
        return (uintptr_t)first->trend > (uintptr_t)second->trend ? 1 : -1;
    return (first->timing.to > second->timing.to) - (first->timing.to < second->timing.to);
}

static int compare_machines(const void *a, const void *b)
{
    return strcmp(((const struct couple *)a)->machine, ((const struct couple *)b)->machine);
}

static void record_timing(const struct trial *trial)
{
    GArray *timings = trial->track->timings;
    for (guint i = timings->len; i-- && g_array_index(timings, struct timing, i).from == trial->timing.from;) {
        struct timing *known = &g_array_index(timings, struct timing, i);
        if (known->to == trial->timing.to) {
            known->runs = MAX(known->runs, trial->timing.runs);
            return;
        }
    }
    g_array_append_val(timings, trial->timing);
}

/* A run that moves goes on for more pairs, and would outvote those that found nothing. */
static bool has_moved(const struct trial *trial, double *fractions, int direction)
{
    unsigned supporting = direction > 0 ? trial->slower : trial->faster;
    return 2 * supporting >= trial->timing.runs &&
           median_reaches(fractions, trial->pairs->len, trial->trend->threshold, direction);
}

static void close_trial(struct pairing *pairing, struct trial *trial)
{
    pairing->trials++;
    record_timing(trial);
    if (trial->timing.runs > 1)
        g_array_sort(trial->pairs, compare_machines);
    couples_keep_one_class(trial->pairs, pairing->machines);
    g_autofree double *fractions = pair_changes(trial->pairs);
    if (has_moved(trial, fractions, 1) || has_moved(trial, fractions, -1))
        g_ptr_array_add(pairing->moved, trial);
    else
        trial_free(trial);
}

/* A row may be in several entries of a note, each with runs of its own. */
void pairing_settle(struct pairing *pairing)
{
    g_ptr_array_sort(pairing->open, compare_trials);
    for (guint i = 0; i < pairing->open->len; i++) {
        struct trial *trial = pairing->open->pdata[i];
        if (i + 1 == pairing->open->len || compare_trials(&trial, &pairing->open->pdata[i + 1])) {
            close_trial(pairing, trial);
            continue;
        }
        struct trial *next = pairing->open->pdata[i + 1];
        g_array_append_vals(next->pairs, trial->pairs->data, trial->pairs->len);
        next->timing.runs += trial->timing.runs;
        next->slower += trial->slower;
        next->faster += trial->faster;
        trial_free(trial);
    }
    g_ptr_array_set_size(pairing->open, 0);
}

void pairing_judge(const struct pairing *pairing, const struct rules *rules, GPtrArray *steps)
{
    array_foreach (const struct trial *trial, pairing->moved) {
        GArray *pairs = trial->pairs;
        g_autofree double *fractions = pair_changes(pairs);
        enum verdict verdict =
            judge_pairs(fractions, pairs->len, trial->trend->threshold, alarm_risk(rules, pairing->trials, 1));
        struct effect effect = {trial->trend->metric, .change = median(fractions, pairs->len)};
        couples_keep_one_machine(pairs);
        g_autofree double *old = couples_firsts(pairs), *new = couples_seconds(pairs);
        effect.old = median(old, pairs->len);
        effect.new = median(new, pairs->len);

        bool sure = verdict == VERDICT_REGRESSED || verdict == VERDICT_IMPROVED;
        struct step *step =
            step_new(trial->track, sure ? STEP_CONFIRMED : STEP_SUSPECTED, trial->timing.from, trial->timing.to);
        step->reruns = trial->timing.runs;
        g_array_append_val(step->effects, effect);
        g_ptr_array_add(steps, step);
    }
}
