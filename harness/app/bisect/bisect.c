#include "harness/app/bisect/bisect.h"

#include "harness/app/bisect/line.h"
#include "harness/app/history.h"

static struct reading reading_of(const struct row *row, const char *metric)
{
    const struct change *change = row && row->verdict != VERDICT_FAILED ? row_change(row, metric) : NULL;
    if (!change || !change->verdict)
        return (struct reading){VERDICT_FAILED, NAN};
    double fraction = change->relative.value;
    return (struct reading){change->verdict,
                            isnan(fraction) ? relative_change(change->old.value, change->new.value) : fraction};
}

static const struct row *find_row(const struct comparison *comparison, const struct result *wanted)
{
    g_autofree char *key = result_key(wanted);
    if (!comparison)
        return NULL;
    array_foreach (const struct row *row, comparison->rows) {
        g_autofree char *other = result_key(row_result(row));
        if (g_str_equal(key, other))
            return row;
    }
    return NULL;
}

static bool was_counted_once_blindly(const struct row *row)
{
    return row && row->old && row->new &&
           (row->old->stability == STABILITY_UNCHECKED || row->new->stability == STABILITY_UNCHECKED);
}

/* Commits that were counted one at a time have too few runs for a rank test. */
static bool needs_more_runs(const struct row *row)
{
    for (const struct change *change = row ? row_next_change(row, NULL) : NULL; change;
         change = row_next_change(row, change))
        if (change->verdict == VERDICT_INCONCLUSIVE && change->reach)
            return true;
    return false;
}

static bool probe(const struct narrowing *narrowing, unsigned from, unsigned to, bool decisive, struct reading *reading,
                  void *line, GError **error)
{
    enum method method = narrowing->timed ? METHOD_TIME : narrowing->lucky ? METHOD_RECOUNTED : METHOD_COUNTS;
    const struct comparison *comparison = line_compare(line, from, to, method, error);
    const struct row *row = find_row(comparison, narrowing->row);
    if (!narrowing->timed && (needs_more_runs(row) || (decisive && was_counted_once_blindly(row))))
        comparison = line_compare(line, from, to, METHOD_RECOUNTED, error);
    *reading = reading_of(find_row(comparison, narrowing->row), narrowing->metric);
    return comparison;
}

/* A row is followed by its first count with that verdict, or by the time that moved most. */
static void add_narrowing(GArray *narrowings, const struct row *row, enum verdict verdict, bool timed, unsigned newest)
{
    struct narrowing narrowing = {.row = row->new, .timed = timed, .to = newest};
    changes_foreach (change, row) {
        struct reading reading = reading_of(row, change->metric);
        if (reading.verdict == verdict &&
            (!narrowing.metric || (timed && fabs(reading.change) > fabs(narrowing.whole.change)))) {
            narrowing.metric = change->metric;
            narrowing.whole = reading;
            narrowing.lucky = change->luck_high - change->luck_low > change->threshold / 2;
        }
    }
    if (narrowing.metric)
        g_array_append_val(narrowings, narrowing);
}

/* The first note of a row that failed or is in doubt; NULL if there is none. */
static char *describe_trouble(const struct comparison *comparison, enum verdict verdict)
{
    array_foreach (const struct row *row, comparison->rows) {
        g_autofree char *title = row->verdict == verdict ? result_title(row_result(row)) : NULL;
        if (title)
            return g_strdup_printf("'%s' %s%s%s", title, verdict == VERDICT_FAILED ? "failed" : "is inconclusive",
                                   row->footnotes->len ? ": " : "",
                                   row->footnotes->len ? (char *)row->footnotes->pdata[0] : "");
    }
    return NULL;
}

/* Looks for a slowdown in counts, then in time, and only then for a speed-up. */
static bool choose_narrowings(struct line *line, GArray *narrowings, GError **error)
{
    const struct measuring *wanted = &line->context->measuring;
    unsigned newest = line->commits->len - 1;
    g_autofree char *failure = NULL, *doubt = NULL;
    for (int turn = 0; turn < 4 && !narrowings->len; turn++) {
        bool timed = turn % 2;
        if (timed ? !wanted->samples : !wanted->counts)
            continue;
        const struct comparison *ends = line_compare(line, 0, newest, timed ? METHOD_TIME : METHOD_RECOUNTED, error);
        if (!ends)
            return false;
        array_foreach (const struct row *row, ends->rows)
            add_narrowing(narrowings, row, turn < 2 ? VERDICT_REGRESSED : VERDICT_IMPROVED, timed, newest);
        failure = failure ? failure : describe_trouble(ends, VERDICT_FAILED);
        doubt = doubt ? doubt : describe_trouble(ends, VERDICT_INCONCLUSIVE);
    }
    const char *good = line->request->good, *bad = line->request->bad;
    if (narrowings->len && failure)
        line->context->say("passing over what cannot be compared: %s", failure);
    if (!narrowings->len && failure)
        return fail(error, ERROR_MEASUREMENT, "%s and %s cannot be compared: %s", good, bad, failure);
    return narrowings->len ||
           fail(error, ERROR_MEASUREMENT, "%s and %s do not differ past a threshold, so there is nothing to find%s%s",
                good, bad, doubt ? "; " : "", doubt ? doubt : "");
}

/* Drops the benchmarks that the narrowings from @first on do not need. */
static void keep_benchmarks(struct line *line, const GArray *narrowings, guint first)
{
    g_autoptr(GHashTable) needed = g_hash_table_new(g_str_hash, g_str_equal);
    g_strfreev(line->globs);
    line->globs = g_new0(char *, narrowings->len - first + 1);
    for (guint i = first; i < narrowings->len; i++) {
        const struct result *row = g_array_index(narrowings, struct narrowing, i).row;
        g_hash_table_add(needed, (char *)result_origin(row));
        line->globs[i - first] = g_strdup(row->name);
    }
    for (guint i = line->benchmarks->len; i--;)
        if (!g_hash_table_contains(needed, ((struct benchmark *)line->benchmarks->pdata[i])->name))
            g_ptr_array_remove_index(line->benchmarks, i);
}

/* Settles a narrowing in time by a commit that stored pairs convict of half of the change or more, if there is one. */
static bool take_stored_step(struct narrowing *narrowing, const struct history *history)
{
    g_autofree char *key = result_key(narrowing->row);
    array_foreach (const struct step *step, history->steps) {
        g_autofree char *other =
            !narrowing->timed || step->state == STEP_SUSPECTED ? NULL : result_key(step->track->row);
        for (guint j = 0; !g_strcmp0(key, other) && step->to - step->from == 1 && j < step->effects->len; j++) {
            const struct effect *effect = step_effect(step, j);
            if (g_str_equal(effect->metric, narrowing->metric) &&
                log1p(effect->change) / log1p(narrowing->whole.change) >= 0.5) {
                narrowing->from = step->from;
                narrowing->to = step->to;
                narrowing->last = (struct reading){narrowing->whole.verdict, effect->change};
                return true;
            }
        }
    }
    return false;
}

bool app_bisect(const struct context *context, const struct bisect_request *request, GError **error)
{
    g_autoptr(line) line = line_open(context, request, error);
    g_autoptr(history) history = line ? history_open(context, line->project->repository, line->commits, error) : NULL;
    g_autoptr(GArray) narrowings = g_array_new(FALSE, FALSE, sizeof(struct narrowing));
    if (!history || !choose_narrowings(line, narrowings, error))
        return false;

    for (guint i = 0; i < narrowings->len; i++) {
        struct narrowing *narrowing = &g_array_index(narrowings, struct narrowing, i);
        keep_benchmarks(line, narrowings, i);
        if (context->measuring.reuses && take_stored_step(narrowing, history))
            line->reused += 2;
        else if (!narrowing_run(narrowing, probe, line, error))
            return false;
    }
    struct bisection bisection = {history, narrowings, line->builds, line->reused};
    request->show(&bisection, request->data, error);
    return bisection_culprit(&bisection);
}
