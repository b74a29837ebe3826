#include "compare/history/history.h"

#include "compare/history/paired.h"

const char *const step_state_names[] = {
    [STEP_EXACT] = "exact", [STEP_CONFIRMED] = "confirmed", [STEP_SUSPECTED] = "suspected", NULL};

static void trend_free(void *data)
{
    struct trend *trend = data;
    g_array_unref(trend->points);
    g_clear_pointer(&trend->draws, g_ptr_array_unref);
    g_free(trend);
}

static void track_free(void *data)
{
    struct track *track = data;
    result_free(track->row);
    g_free(track->title);
    g_ptr_array_unref(track->trends);
    g_array_unref(track->failures);
    g_array_unref(track->ruptures);
    g_array_unref(track->undrawn);
    g_array_unref(track->timings);
    g_free(track);
}

struct track *history_add_track(struct history *history, struct result *row)
{
    struct track *track = g_new(struct track, 1);
    *track = (struct track){
        .row = row,
        .title = result_title(row),
        .trends = g_ptr_array_new_with_free_func(trend_free),
        .failures = g_array_new(FALSE, FALSE, sizeof(unsigned)),
        .ruptures = g_array_new(FALSE, FALSE, sizeof(struct rupture)),
        .undrawn = g_array_new(FALSE, FALSE, sizeof(struct gap)),
        .timings = g_array_new(FALSE, FALSE, sizeof(struct timing)),
    };
    g_ptr_array_add(history->tracks, track);
    return track;
}

struct history *history_new(const GPtrArray *commits)
{
    struct history *history = g_new(struct history, 1);
    *history = (struct history){
        .revisions = g_array_sized_new(FALSE, FALSE, sizeof(struct revision), commits->len),
        .tracks = g_ptr_array_new_with_free_func(track_free),
        .bases = g_array_new(FALSE, FALSE, sizeof(struct basis)),
        .steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free),
        .strings = g_string_chunk_new(4096),
    };
    array_foreach (const char *commit, commits) {
        struct revision revision = {.id = g_string_chunk_insert(history->strings, commit)};
        g_array_append_val(history->revisions, revision);
    }
    return history;
}

void history_free(struct history *history)
{
    if (!history)
        return;
    g_array_unref(history->revisions);
    g_ptr_array_unref(history->steps);
    g_ptr_array_unref(history->tracks);
    g_array_unref(history->bases);
    g_free(history->commit_url);
    g_string_chunk_free(history->strings);
    g_free(history);
}

bool history_regressed(const struct history *history)
{
    array_foreach (const struct step *step, history->steps)
        if (step->state != STEP_SUSPECTED && step->track->row->gates && step_regressed(step))
            return true;
    array_foreach (const struct track *track, history->tracks) {
        const struct trend *trend = track_drifting_trend(track);
        if (track->row->gates && trend && trend->drift > 0)
            return true;
    }
    return false;
}

const struct trend *track_trend(const struct track *track, const char *metric)
{
    array_foreach (const struct trend *trend, track->trends)
        if (g_str_equal(trend->metric, metric))
            return trend;
    return NULL;
}

const struct trend *track_drifting_trend(const struct track *track)
{
    const struct trend *falling = NULL;
    array_foreach (const struct trend *trend, track->trends) {
        if (trend->drift > 0)
            return trend;
        if (trend->drift < 0 && !falling)
            falling = trend;
    }
    return falling;
}

static int compare_positions(const void *a, const void *b)
{
    unsigned first = *(const unsigned *)a, second = *(const unsigned *)b;
    return (first > second) - (first < second);
}

bool track_failed_on(const struct track *track, unsigned commit)
{
    return g_array_binary_search(track->failures, &commit, compare_positions, NULL);
}

GPtrArray *trend_split(const struct trend *trend)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_basis = g_hash_table_new(NULL, NULL);
    for (guint start = 0, end = 0; start < trend->points->len; start = end) {
        unsigned basis = trend_point(trend, start)->basis;
        while (end < trend->points->len && trend_point(trend, end)->basis == basis)
            end++;
        if (end - start == trend->points->len) {
            g_ptr_array_add(parts, g_array_ref(trend->points));
            break;
        }
        GArray *part = g_hash_table_lookup(by_basis, GUINT_TO_POINTER(basis));
        if (!part) {
            g_ptr_array_add(parts, part = g_array_new(FALSE, FALSE, sizeof(struct point)));
            g_hash_table_insert(by_basis, GUINT_TO_POINTER(basis), part);
        }
        g_array_append_vals(part, trend_point(trend, start), end - start);
    }
    return parts;
}

struct step *step_new(const struct track *track, enum step_state state, unsigned from, unsigned to)
{
    struct step *step = g_new(struct step, 1);
    *step = (struct step){.track = track,
                          .state = state,
                          .from = from,
                          .to = to,
                          .effects = g_array_new(FALSE, FALSE, sizeof(struct effect))};
    return step;
}

void step_free(struct step *step)
{
    g_array_unref(step->effects);
    g_free(step);
}

bool step_regressed(const struct step *step)
{
    for (guint i = 0; i < step->effects->len; i++)
        if (step_effect(step, i)->change > 0)
            return true;
    return false;
}
