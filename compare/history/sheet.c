#include "compare/history/sheet.h"

#include "compare/history/sparkline.h"
#include "compare/report/text.h"
#include "compare/wording.h"

#define SPARKLINE_WIDTH 20
#define MOST_NAMED_BROKEN 2

struct writer {
    const struct history_view *view;
    const struct history *history;
    struct sheet *sheet;
    struct section *section; /* the one being written */
    unsigned most;
    unsigned regressed, improved, drifting, suspected, broken;
};

static void entry_clear(void *entry)
{
    g_free(((struct entry *)entry)->text);
}

static void section_free(void *data)
{
    struct section *section = data;
    g_ptr_array_unref(section->headings);
    g_string_free(section->alignments, TRUE);
    g_array_unref(section->entries);
    g_free(section);
}

static void add_heading(struct writer *writer, const char *heading, char alignment)
{
    g_ptr_array_add(writer->section->headings, g_strdup(heading));
    g_string_append_c(writer->section->alignments, alignment);
}

/* @headings are separated by '|'. */
static void open_section(struct writer *writer, const char *title, const char *headings)
{
    struct section *section = writer->section = g_new(struct section, 1);
    *section = (struct section){title, g_ptr_array_new_with_free_func(g_free), g_string_new(NULL),
                                .entries = g_array_new(FALSE, FALSE, sizeof(struct entry))};
    g_array_set_clear_func(section->entries, entry_clear);
    g_ptr_array_add(writer->sheet->sections, section);
    g_auto(GStrv) list = g_strsplit(headings, "|", -1);
    for (char **heading = list; *heading; heading++)
        add_heading(writer, *heading, 'l');
}

static bool has_room(struct writer *writer)
{
    struct section *section = writer->section;
    bool room = section->entries->len / section->headings->len < writer->most;
    section->left_out += !room;
    return room;
}

/* Takes over @text. */
static struct entry *add(struct writer *writer, char *text, double order, enum tone tone)
{
    struct entry entry = {.text = text, .order = order, .tone = tone};
    g_array_append_val(writer->section->entries, entry);
    return section_entry(writer->section, writer->section->entries->len - 1);
}

static void add_name(struct writer *writer, const struct track *track)
{
    add(writer, g_strdup(track->title), NAN, TONE_PLAIN)->track = track;
}

static void add_commit(struct writer *writer, char *text, unsigned position)
{
    add(writer, text, position, TONE_PLAIN)->names_commit = true;
}

const char *verdict_of_rise(bool rose)
{
    return verdict_names[rose ? VERDICT_REGRESSED : VERDICT_IMPROVED];
}

const char *heading_of(const char *metric)
{
    const struct metric *known = metric_find(metric);
    return known ? known->heading : metric;
}

static enum tone tone_of_rise(const struct track *track, bool rose)
{
    return !rose ? TONE_GOOD : track->row->gates ? TONE_BAD : TONE_DOUBTFUL;
}

char *change_words(const char *metric, double change)
{
    g_autofree char *percent = isfinite(change) ? number_percent(change) : g_strdup("from 0");
    return g_strconcat(heading_of(metric), " ", percent, NULL);
}

char *revision_date(const struct revision *revision)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(revision->time);
    return time ? g_date_time_format(time, "%F") : g_strdup("");
}

char *commit_words(const struct history *history, unsigned position)
{
    const struct revision *revision = history_revision(history, position);
    g_autofree char *subject = text_harmless(revision->subject ? revision->subject : "");
    return g_strchomp(g_strdup_printf("%.*s %s", SHOWN_DIGITS, revision->id, subject));
}

static char *range_words(const struct history *history, unsigned from, unsigned to)
{
    return g_strdup_printf("%.*s..%.*s (%u commit%s)", SHOWN_DIGITS, history_revision(history, from)->id, SHOWN_DIGITS,
                           history_revision(history, to)->id, to - from, to - from == 1 ? "" : "s");
}

char *step_suspects(const struct history *history, const struct step *step)
{
    if (step->to - step->from == 1)
        return commit_words(history, step->to);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%.*s", SHOWN_DIGITS, history_revision(history, step->to)->id);
    for (unsigned i = step->from + 1; i < step->to; i++) {
        if (!track_failed_on(step->track, i) || i - step->from > MOST_NAMED_BROKEN)
            return range_words(history, step->from, step->to);
        g_string_append_printf(text, ", or the broken %.*s", SHOWN_DIGITS, history_revision(history, i)->id);
    }
    return g_strdup(text->str);
}

/* Room is short: the first metric, and the last, which is the wall time where that moved. */
static char *effects_words(const struct step *step)
{
    const struct effect *first = step_effect(step, 0), *last = step_effect(step, step->effects->len - 1);
    g_autofree char *one = change_words(first->metric, first->change),
                    *other = change_words(last->metric, last->change);
    return g_strconcat(one, first == last ? NULL : ", ", other, NULL);
}

static void write_steps(struct writer *writer, bool suspected)
{
    open_section(writer, suspected ? "Suspected, until a paired rerun confirms them" : "Steps",
                 suspected ? "Benchmark|Change|Commit" : "Benchmark|Verdict|Change|Commit");
    array_foreach (const struct step *step, writer->history->steps) {
        if ((step->state == STEP_SUSPECTED) != suspected)
            continue;
        bool rose = step_regressed(step);
        ++*(suspected ? &writer->suspected : rose ? &writer->regressed : &writer->improved);
        if (!has_room(writer))
            continue;
        add_name(writer, step->track);
        if (!suspected)
            add(writer, g_strdup(verdict_of_rise(rose)), NAN, tone_of_rise(step->track, rose));
        add(writer, effects_words(step), step_effect(step, 0)->change, TONE_PLAIN);
        add_commit(writer, step_suspects(writer->history, step), step->to);
    }
}

static void write_drifts(struct writer *writer)
{
    open_section(writer, "Drift: small changes that add up", "Benchmark|Verdict|Change|Commits");
    array_foreach (const struct track *track, writer->history->tracks) {
        const struct trend *trend = track_drifting_trend(track);
        writer->drifting += trend != NULL;
        if (!trend || !has_room(writer))
            continue;
        add_name(writer, track);
        add(writer, g_strdup(verdict_of_rise(trend->drift > 0)), NAN, tone_of_rise(track, trend->drift > 0));
        add(writer, change_words(trend->metric, trend->drift), trend->drift, TONE_PLAIN);
        add_commit(writer, range_words(writer->history, trend->drift_from, trend->drift_to), trend->drift_to);
    }
}

static void write_ruptures(struct writer *writer)
{
    open_section(writer, "Breaks: counts cannot be compared across them", "Benchmark|What changed|Jump|Commits");
    array_foreach (const struct track *track, writer->history->tracks) {
        for (guint j = track->ruptures->len; j--;) {
            const struct rupture *rupture = &g_array_index(track->ruptures, struct rupture, j);
            if (!has_room(writer))
                continue;
            add_name(writer, track);
            add(writer, g_strdup(rupture->cause), NAN, TONE_PLAIN);
            add(writer, change_words(rupture->metric, rupture->change), rupture->change, TONE_PLAIN);
            add_commit(writer, range_words(writer->history, rupture->from, rupture->to), rupture->to);
        }
    }
}

static void write_failures(struct writer *writer)
{
    const struct history *history = writer->history;
    g_autofree unsigned *failed = g_new0(unsigned, history->revisions->len);
    g_autofree const char **titles = g_new0(const char *, history->revisions->len);
    for (guint i = history->tracks->len; i--;) {
        const struct track *track = history->tracks->pdata[i];
        for (guint j = 0; j < track->failures->len; j++) {
            failed[g_array_index(track->failures, unsigned, j)]++;
            titles[g_array_index(track->failures, unsigned, j)] = track->title;
        }
    }
    open_section(writer, "Broken commits", "Failed|Commit");
    for (guint i = history->revisions->len; i--;) {
        writer->broken += failed[i] > 0;
        if (!failed[i] || !has_room(writer))
            continue;
        add(writer,
            history_revision(history, i)->broken ? g_strdup("everything")
            : failed[i] == 1                     ? g_strdup(titles[i])
                                                 : g_strdup_printf("%u benchmarks", failed[i]),
            NAN, TONE_DOUBTFUL);
        add_commit(writer, commit_words(history, i), i);
    }
}

static bool any_track_has(const struct history *history, const char *metric)
{
    array_foreach (const struct track *track, history->tracks)
        if (track_trend(track, metric))
            return true;
    return false;
}

static void add_trend(struct writer *writer, const struct trend *trend)
{
    double latest = trend ? trend_latest(trend)->value : NAN;
    add(writer, trend ? sparkline_text(trend, SPARKLINE_WIDTH, writer->view->unicode) : g_strdup(""), NAN, TONE_PLAIN)
        ->trend = trend;
    add(writer, trend ? number_brief(latest, unit_of(trend->metric)) : g_strdup("-"), latest, TONE_PLAIN);
}

static void write_benchmarks(struct writer *writer)
{
    const struct history *history = writer->history;
    g_autoptr(GHashTable) steps = g_hash_table_new(NULL, NULL);
    array_foreach (const struct step *step, history->steps) {
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(steps, step->track));
        g_hash_table_insert(steps, (void *)step->track, GUINT_TO_POINTER(count + (step->state != STEP_SUSPECTED)));
    }
    open_section(writer, "Benchmarks", "Benchmark");
    static char *const usual[] = {"Ir", "wall_ns", NULL};
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (char *const *metric = writer->view->options->columns ? writer->view->options->columns : usual; *metric;
         metric++)
        if (any_track_has(history, *metric) || writer->view->options->columns) {
            g_ptr_array_add(shown, *metric);
            add_heading(writer, heading_of(*metric), 'l');
            add_heading(writer, "Latest", 'r');
        }
    add_heading(writer, "Steps", 'r');
    add_heading(writer, "Drift", 'r');

    array_foreach (const struct track *track, history->tracks) {
        add_name(writer, track);
        array_foreach (const char *metric, shown)
            add_trend(writer, track_trend(track, metric));
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(steps, track));
        add(writer, count ? g_strdup_printf("%u", count) : g_strdup("-"), count, TONE_PLAIN);
        const struct trend *drifting = track_drifting_trend(track);
        double drift = drifting ? drifting->drift : 0;
        add(writer, drifting ? number_percent(drift) : g_strdup("-"), drift,
            drifting ? tone_of_rise(track, drift > 0) : TONE_PLAIN);
    }
}

static char *scope_words(const struct history *history)
{
    unsigned measured = 0, first = 0, last = 0;
    for (guint i = 0; i < history->revisions->len; i++)
        if (history_revision(history, i)->measured) {
            first = measured++ ? first : i;
            last = i;
        }
    if (!measured)
        return g_strdup("No commit has results.");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Results on %u of %u commits, from %.*s to %.*s.", measured, history->revisions->len - first,
                    SHOWN_DIGITS, history_revision(history, first)->id, SHOWN_DIGITS,
                    history_revision(history, last)->id);
    if (history->damaged)
        g_string_append_printf(text, " Unreadable entries in the notes: %u.", history->damaged);
    return g_string_free(text, FALSE);
}

static void write_conclusion(const struct writer *writer)
{
    const struct {
        unsigned count;
        const char *one, *many;
    } tallies[] = {
        {writer->regressed, "step up", "steps up"},
        {writer->improved, "step down", "steps down"},
        {writer->drifting, "drift", "drifts"},
        {writer->suspected, "suspicion", "suspicions"},
        {writer->broken, "broken commit", "broken commits"},
    };
    GString *text = g_string_new(writer->regressed || writer->improved ? NULL : "no steps");
    for (size_t i = 0; i < G_N_ELEMENTS(tallies); i++)
        if (tallies[i].count)
            g_string_append_printf(text, "%s%u %s", text->len ? ", " : "", tallies[i].count,
                                   tallies[i].count == 1 ? tallies[i].one : tallies[i].many);
    writer->sheet->conclusion = g_string_free(text, FALSE);
    writer->sheet->tone = history_regressed(writer->history) ? TONE_BAD : TONE_PLAIN;
}

struct sheet *sheet_new(const struct history_view *view, unsigned most)
{
    struct sheet *sheet = g_new(struct sheet, 1);
    *sheet = (struct sheet){scope_words(view->history), .sections = g_ptr_array_new_with_free_func(section_free)};
    struct writer writer = {view, view->history, sheet, .most = view->options->detail ? G_MAXUINT : most};
    write_benchmarks(&writer);
    write_steps(&writer, false);
    write_drifts(&writer);
    if (!view->hide_suspicions)
        write_steps(&writer, true);
    write_ruptures(&writer);
    write_failures(&writer);
    write_conclusion(&writer);
    for (guint i = sheet->sections->len; i--;)
        if (!((struct section *)sheet->sections->pdata[i])->entries->len)
            g_ptr_array_remove_index(sheet->sections, i);
    return sheet;
}

void sheet_free(struct sheet *sheet)
{
    g_free(sheet->scope);
    g_ptr_array_unref(sheet->sections);
    g_free(sheet->conclusion);
    g_free(sheet);
}
