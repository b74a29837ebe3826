#include "compare/history/paired.h"

#include "compare/verdict/couples.h"
#include "compare/verdict/pair_rule.h"
#include "parsers/notes/details.h"

#include <string.h>

/* A run bears a step out if its own median reaches this share of the threshold. */
#define SUPPORTING_SHARE 0.5

/* The new side of a batch, waiting for the old one. */
struct half {
    const struct trend *trend;
    unsigned from, to;
    struct paired_batch batch;
    double values[];
};

/* All pairs of one metric between two commits. */
struct contrast {
    struct track *track;
    const struct trend *trend;
    struct timing timing;
    char last_pair[BATCH_ID_SIZE];
    GArray *pairs;           /* struct couple */
    unsigned slower, faster; /* the runs that bear out a step in each direction */
};

struct pairing {
    struct history *history;
    GHashTable *positions; /* from a commit's first digits to its position plus 1 */
    GHashTable *machines;
    GHashTable *halves; /* from a track to its struct half items */
    GPtrArray *open;    /* struct contrast: those from the present commit */
    GPtrArray *moved;   /* struct contrast: those whose median is past the threshold */
    unsigned contrasts;
};

static void contrast_free(struct contrast *contrast)
{
    g_array_unref(contrast->pairs);
    g_free(contrast);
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
        .moved = g_ptr_array_new_with_free_func((GDestroyNotify)contrast_free),
    };
    for (guint i = 0; i < history->revisions->len; i++)
        g_hash_table_insert(pairing->positions, g_strndup(history_revision(history, i)->id, SHORT_COMMIT),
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
    char digits[SHORT_COMMIT + 1];
    g_strlcpy(digits, text, sizeof digits);
    return GPOINTER_TO_UINT(g_hash_table_lookup(pairing->positions, digits)) - 1;
}

static struct contrast *open_contrast(struct pairing *pairing, struct track *track, const struct half *half)
{
    for (guint i = pairing->open->len; i--;) {
        struct contrast *contrast = pairing->open->pdata[i];
        if (contrast->track != track)
            break;
        if (contrast->trend == half->trend && contrast->timing.to == half->to)
            return contrast;
    }
    struct contrast *contrast = g_new(struct contrast, 1);
    *contrast = (struct contrast){.track = track,
                                  .trend = half->trend,
                                  .timing = {half->from, half->to, 0},
                                  .pairs = g_array_sized_new(FALSE, FALSE, sizeof(struct couple), half->batch.size)};
    g_ptr_array_add(pairing->open, contrast);
    return contrast;
}

static void read_samples(const struct paired_batch *batch, double scale, double *values)
{
    details_samples(batch, values);
    for (unsigned i = 0; i < batch->size; i++)
        values[i] *= scale;
}

static void join(struct pairing *pairing, struct track *track, const struct half *new, const struct paired_batch *old,
                 double scale)
{
    struct contrast *contrast = open_contrast(pairing, track, new);
    contrast->timing.runs += !g_str_equal(contrast->last_pair, old->pair);
    g_strlcpy(contrast->last_pair, old->pair, sizeof contrast->last_pair);

    const char *machine = g_string_chunk_insert_const(pairing->history->strings, old->machine);
    g_autofree double *values = g_new(double, old->size);
    read_samples(old, scale, values);
    double resolution = resolution_of(new->trend->metric);
    guint count = MIN(old->size, new->batch.size);
    g_autoptr(GArray) pairs = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(struct couple)), count);
    for (guint i = 0; i < count; i++)
        g_array_index(pairs, struct couple, i) = (struct couple){machine, values[i], new->values[i], resolution};
    g_array_append_vals(contrast->pairs, pairs->data, count);

    g_autofree double *fractions = pair_changes(pairs);
    double least = contrast->trend->threshold * SUPPORTING_SHARE;
    contrast->slower += count && median_reaches(fractions, count, least, 1);
    contrast->faster += count && median_reaches(fractions, count, least, -1);
}

static void add_batch(struct pairing *pairing, struct track *track, const struct trend *trend, GPtrArray *halves,
                      const struct paired_batch *batch, unsigned commit, double scale)
{
    if (strlen(batch->pair) < 2 * SHORT_COMMIT + 2 || strncmp(batch->pair + SHORT_COMMIT, "..", 2) != 0)
        return;
    unsigned from = position_of(pairing, batch->pair), to = position_of(pairing, batch->pair + SHORT_COMMIT + 2);
    if (to == commit && from < to) {
        struct half *half = g_malloc(sizeof *half + batch->size * sizeof(double));
        *half = (struct half){trend, from, to, *batch};
        read_samples(batch, scale, half->values);
        g_ptr_array_add(halves, half);
    }
    for (guint i = 0; from == commit && i < halves->len; i++) {
        const struct half *half = halves->pdata[i];
        if (half->trend == trend && half->batch.pass == batch->pass && g_str_equal(half->batch.pair, batch->pair) &&
            g_str_equal(half->batch.machine, batch->machine)) {
            join(pairing, track, half, batch, scale);
            g_ptr_array_remove_index(halves, i);
            break;
        }
    }
}

static bool is_judged_by_pairs(const struct trend *trend)
{
    return trend->kind == METRIC_SAMPLE && !isnan(trend->threshold);
}

void pairing_add_row(struct pairing *pairing, struct track *track, const struct note_row *row, unsigned commit)
{
    bool timed = false;
    array_foreach (const struct trend *trend, track->trends)
        timed |= is_judged_by_pairs(trend);
    if (!timed)
        return;
    GPtrArray *halves = g_hash_table_lookup(pairing->halves, track);
    if (!halves)
        g_hash_table_insert(pairing->halves, track, halves = g_ptr_array_new_with_free_func(g_free));
    for (guint i = halves->len; i--;)
        if (((struct half *)halves->pdata[i])->from > commit)
            g_ptr_array_remove_index(halves, i);

    struct sample_index index = details_index(row);
    array_foreach (const struct trend *trend, track->trends) {
        if (!is_judged_by_pairs(trend))
            continue;
        struct batch_cursor cursor = details_batches(&index, trend->metric);
        for (struct paired_batch batch; details_next_batch(&cursor, &batch);)
            add_batch(pairing, track, trend, halves, &batch, commit, details_scale(row, track->row, trend->metric));
    }
}

static int compare_contrasts(const void *a, const void *b)
{
    const struct contrast *first = *(struct contrast *const *)a, *second = *(struct contrast *const *)b;
    if (first->trend != second->trend)
        return (uintptr_t)first->trend > (uintptr_t)second->trend ? 1 : -1;
    return (first->timing.to > second->timing.to) - (first->timing.to < second->timing.to);
}

static int compare_machines(const void *a, const void *b)
{
    return strcmp(((const struct couple *)a)->machine, ((const struct couple *)b)->machine);
}

static void record_timing(const struct contrast *contrast)
{
    GArray *timings = contrast->track->timings;
    for (guint i = timings->len; i-- && g_array_index(timings, struct timing, i).from == contrast->timing.from;) {
        struct timing *known = &g_array_index(timings, struct timing, i);
        if (known->to == contrast->timing.to) {
            known->runs = MAX(known->runs, contrast->timing.runs);
            return;
        }
    }
    g_array_append_val(timings, contrast->timing);
}

/* A run that moves goes on for more pairs, and would outvote those that found nothing. */
static bool has_moved(const struct contrast *contrast, double *fractions, int direction)
{
    unsigned supporting = direction > 0 ? contrast->slower : contrast->faster;
    return 2 * supporting >= contrast->timing.runs &&
           median_reaches(fractions, contrast->pairs->len, contrast->trend->threshold, direction);
}

static void close_contrast(struct pairing *pairing, struct contrast *contrast)
{
    pairing->contrasts++;
    record_timing(contrast);
    if (contrast->timing.runs > 1)
        g_array_sort(contrast->pairs, compare_machines);
    couples_keep_one_class(contrast->pairs, pairing->machines);
    g_autofree double *fractions = pair_changes(contrast->pairs);
    if (has_moved(contrast, fractions, 1) || has_moved(contrast, fractions, -1))
        g_ptr_array_add(pairing->moved, contrast);
    else
        contrast_free(contrast);
}

/* A row may be in several entries of a note, each with runs of its own. */
void pairing_settle(struct pairing *pairing)
{
    g_ptr_array_sort(pairing->open, compare_contrasts);
    for (guint i = 0; i < pairing->open->len; i++) {
        struct contrast *contrast = pairing->open->pdata[i];
        if (i + 1 == pairing->open->len || compare_contrasts(&contrast, &pairing->open->pdata[i + 1])) {
            close_contrast(pairing, contrast);
            continue;
        }
        struct contrast *next = pairing->open->pdata[i + 1];
        g_array_append_vals(next->pairs, contrast->pairs->data, contrast->pairs->len);
        next->timing.runs += contrast->timing.runs;
        next->slower += contrast->slower;
        next->faster += contrast->faster;
        contrast_free(contrast);
    }
    g_ptr_array_set_size(pairing->open, 0);
}

void pairing_judge(const struct pairing *pairing, const struct rules *rules, GPtrArray *steps)
{
    array_foreach (const struct contrast *contrast, pairing->moved) {
        GArray *pairs = contrast->pairs;
        g_autofree double *fractions = pair_changes(pairs);
        enum verdict verdict =
            judge_pairs(fractions, pairs->len, contrast->trend->threshold, alarm_risk(rules, pairing->contrasts, 1));
        struct effect effect = {contrast->trend->metric, .change = median(fractions, pairs->len)};
        couples_keep_one_machine(pairs);
        g_autofree double *old = couples_firsts(pairs), *new = couples_seconds(pairs);
        effect.old = median(old, pairs->len);
        effect.new = median(new, pairs->len);

        bool sure = verdict == VERDICT_REGRESSED || verdict == VERDICT_IMPROVED;
        struct step *step = step_new(contrast->track, sure ? STEP_CONFIRMED : STEP_SUSPECTED, contrast->timing.from,
                                     contrast->timing.to);
        step->reruns = contrast->timing.runs;
        g_array_append_val(step->effects, effect);
        g_ptr_array_add(steps, step);
    }
}
