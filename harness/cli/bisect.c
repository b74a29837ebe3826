#include "compare/history/bisection_view.h"
#include "harness/cli/bisect_lab.h"
#include "harness/cli/command.h"
#include "harness/cli/console.h"
#include "harness/cli/history_io.h"

static const struct option own_options[] = {
    {"variant", 0, "NAME", "Build as this variant of the suite"},
    {"threshold", 0, "METRIC=PERCENT", "The smallest change, such as Ir=0.5% or time=10%; repeatable"},
    {"confidence", 0, "LEVEL", "Against a false alarm in time (default 99.9%)"},
    {0},
};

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
    for (guint i = 0; comparison && i < comparison->rows->len; i++) {
        g_autofree char *other = result_key(row_result(comparison->rows->pdata[i]));
        if (g_str_equal(key, other))
            return comparison->rows->pdata[i];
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

static bool probe(const struct hunt *hunt, unsigned from, unsigned to, bool decisive, struct reading *reading,
                  void *lab, GError **error)
{
    const struct comparison *comparison = lab_compare(lab, from, to, hunt->timed ? METHOD_TIME : METHOD_COUNTS, error);
    const struct row *row = find_row(comparison, hunt->row);
    if (!hunt->timed && (needs_more_runs(row) || (decisive && was_counted_once_blindly(row))))
        comparison = lab_compare(lab, from, to, METHOD_RECOUNTED, error);
    *reading = reading_of(find_row(comparison, hunt->row), hunt->metric);
    return comparison;
}

/* A row is followed by its first count with that verdict, or by the time that moved most. */
static void add_hunt(GArray *hunts, const struct row *row, enum verdict verdict, bool timed, unsigned newest)
{
    struct hunt hunt = {.row = row->new, .timed = timed, .to = newest};
    changes_foreach (change, row) {
        struct reading reading = reading_of(row, change->metric);
        if (reading.verdict == verdict && (!hunt.metric || (timed && fabs(reading.change) > fabs(hunt.whole.change)))) {
            hunt.metric = change->metric;
            hunt.whole = reading;
        }
    }
    if (hunt.metric)
        g_array_append_val(hunts, hunt);
}

/* The first note of a row that failed or is in doubt; NULL if there is none. */
static char *describe_trouble(const struct comparison *comparison, enum verdict verdict)
{
    array_foreach (const struct row *row, comparison->rows) {
        g_autofree char *title = row->verdict == verdict ? result_title(row_result(row)) : NULL;
        if (title)
            return g_strdup_printf("'%s' %s%s%s", title, verdict == VERDICT_FAILED ? "failed" : "is inconclusive",
                                   row->notes->len ? ": " : "", row->notes->len ? (char *)row->notes->pdata[0] : "");
    }
    return NULL;
}

/* Looks for a slowdown in counts, then in time, and only then for a speed-up. */
static bool choose_hunts(struct lab *lab, GArray *hunts, GError **error)
{
    const struct settings *settings = &lab->options->settings;
    unsigned newest = lab->commits->len - 1;
    g_autofree char *failure = NULL, *doubt = NULL;
    for (int turn = 0; turn < 4 && !hunts->len; turn++) {
        bool timed = turn % 2;
        if (timed ? !settings->samples : !settings->simulator)
            continue;
        const struct comparison *ends = lab_compare(lab, 0, newest, timed ? METHOD_TIME : METHOD_COUNTS, error);
        for (guint i = 0; ends && !timed && i < ends->rows->len; i++) {
            if (needs_more_runs(ends->rows->pdata[i])) {
                ends = lab_compare(lab, 0, newest, METHOD_RECOUNTED, error);
                break;
            }
        }
        if (!ends)
            return false;
        for (guint i = 0; i < ends->rows->len; i++)
            add_hunt(hunts, ends->rows->pdata[i], turn < 2 ? VERDICT_REGRESSED : VERDICT_IMPROVED, timed, newest);
        failure = failure ? failure : describe_trouble(ends, VERDICT_FAILED);
        doubt = doubt ? doubt : describe_trouble(ends, VERDICT_INCONCLUSIVE);
    }
    char **names = lab->options->operands;
    if (hunts->len && failure)
        console_say("passing over what cannot be compared: %s", failure);
    if (!hunts->len && failure)
        return fail(error, ERROR_MEASUREMENT, "%s and %s cannot be compared: %s", names[0], names[1], failure);
    return hunts->len ||
           fail(error, ERROR_MEASUREMENT, "%s and %s do not differ past a threshold, so there is nothing to find%s%s",
                names[0], names[1], doubt ? "; " : "", doubt ? doubt : "");
}

/* Drops the benchmarks that the hunts from @first on do not need. */
static void keep_benchmarks(struct lab *lab, const GArray *hunts, guint first)
{
    g_autoptr(GHashTable) needed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = first; i < hunts->len; i++)
        g_hash_table_add(needed, g_array_index(hunts, struct hunt, i).row->name);
    for (guint i = lab->benchmarks->len; i--;)
        if (!g_hash_table_contains(needed, ((struct benchmark *)lab->benchmarks->pdata[i])->name))
            g_ptr_array_remove_index(lab->benchmarks, i);
}

/* Settles a hunt in time by a commit that stored pairs convict of half of the change or more, if there is one. */
static bool take_stored_step(struct hunt *hunt, const struct history *history)
{
    g_autofree char *key = result_key(hunt->row);
    for (guint i = 0; hunt->timed && i < history->steps->len; i++) {
        const struct step *step = history->steps->pdata[i];
        g_autofree char *other = step->state == STEP_SUSPECTED ? NULL : result_key(step->track->row);
        for (guint j = 0; !g_strcmp0(key, other) && step->to - step->from == 1 && j < step->effects->len; j++) {
            const struct effect *effect = step_effect(step, j);
            if (g_str_equal(effect->metric, hunt->metric) && log1p(effect->change) / log1p(hunt->whole.change) >= 0.5) {
                hunt->from = step->from;
                hunt->to = step->to;
                hunt->last = (struct reading){hunt->whole.verdict, effect->change};
                return true;
            }
        }
    }
    return false;
}

static char *render(const struct format *format, const struct report_options *view G_GNUC_UNUSED, const void *bisection)
{
    return g_str_equal(format_name(format), "json") ? bisection_render_json(bisection)
                                                    : bisection_render_text(bisection);
}

static int bisect(struct options *options, GError **error)
{
    if (options->operand_count != 2)
        return fail(error, ERROR_INPUT, "name two revisions: GOOD, from before the change, and BAD");
    if (!output_check_formats(options->output, WORDS("table", "json"), error))
        return EXIT_BAD_INPUT;
    g_autoptr(lab) lab = lab_open(options, error);
    g_autoptr(history) history = lab ? history_open(lab->project->repository, lab->commits, options, error) : NULL;
    g_autoptr(GArray) hunts = g_array_new(FALSE, FALSE, sizeof(struct hunt));
    if (!history || !choose_hunts(lab, hunts, error))
        return EXIT_NOT_MEASURED;

    for (guint i = 0; i < hunts->len; i++) {
        struct hunt *hunt = &g_array_index(hunts, struct hunt, i);
        keep_benchmarks(lab, hunts, i);
        if (take_stored_step(hunt, history))
            lab->reused += 2;
        else if (!hunt_run(hunt, probe, lab, error))
            return EXIT_NOT_MEASURED;
    }
    struct bisection bisection = {history, hunts, lab->builds, lab->reused};
    output_rendered(options->output, render, &bisection, error);
    return bisection_culprit(&bisection) ? EXIT_PASS : EXIT_NOT_MEASURED;
}

const struct command bisect_command = {
    .name = "bisect",
    .operands = "GOOD BAD",
    .summary = "Find the commit that changed a benchmark",
    .help = "It searches on counts, and on time if no count rose. It exits with 0 if it can name a commit.\n"
            "The formats are table and json.\n\n"
            "Examples:\n"
            "  benchgrind bisect v1.0 HEAD -b parse\n"
            "  benchgrind bisect v1.0 HEAD --measure time --format json\n",
    .option_sets = OPTIONS_SUITE | OPTIONS_MEASURE | OPTIONS_OUTPUT,
    .own_options = own_options,
    .run = bisect,
};
