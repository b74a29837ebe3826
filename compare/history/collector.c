#include "compare/history/collector.h"

#include "compare/history/analysis.h"
#include "compare/history/paired.h"
#include "compare/verdict/count_rule.h"
#include "compare/verdict/judge.h"
#include "compare/verdict/pair_rule.h"
#include "parsers/model/suite.h"
#include "parsers/notes/details.h"

#include <string.h>

#define TOOLCHAIN "toolchain"

/* An entry's build. Its strings are interned. */
struct build {
    const char *digest;
    const char *recipe; /* all but the toolchain: what a commit decides */
};

/* Each new id of a row's outside files is held against this many strands. */
#define MOST_STRANDS 8

/* A run of one row's results, of which no two neighbours contradict each other on an outside file. */
struct strand {
    struct basis basis;
    const char *last; /* the HASH_OUTSIDE of the oldest so far; interned */
};

/* What is remembered of a row, so that one like the last costs no search. */
struct reader {
    struct track *track; /* NULL if the row is not selected */
    GTree *thresholds;
    const GArray *columns;
    struct trend **trends; /* for each of those columns; NULL where it is not kept */
    const struct build *build;
    const char *toolchain;
    GHashTable *toolchains;              /* from a build's digest, and from its recipe */
    struct strand strands[MOST_STRANDS]; /* the one that was last extended comes first */
    unsigned measured_on;                /* the last commit with a result, plus 1 */
};

struct collector {
    struct history *history;
    const struct rules *rules;
    char **globs, **shown;
    GHashTable *readers, *columns, *builds; /* each by its text in a note */
    GHashTable *bases;                      /* from struct basis to its index plus 1 */
    struct pairing *pairing;
    outside_test *outsides_agree; /* may be NULL */
    const void *outside_data;

    unsigned commit; /* this and the rest describe the entry being read */
    const char *fingerprint;
    const struct build *build;
    const GArray *entry_columns;
    GArray *numbers;
    bool row_mentions_draws;
};

static void reader_free(void *data)
{
    struct reader *reader = data;
    g_tree_unref(reader->thresholds);
    g_hash_table_unref(reader->toolchains);
    g_free(reader->trends);
    g_free(reader);
}

static guint basis_hash(const void *key)
{
    const struct basis *basis = key;
    return g_direct_hash(basis->fingerprint) + 3 * g_direct_hash(basis->outside) + 5 * g_direct_hash(basis->machine) +
           7 * g_direct_hash(basis->definition) + 11 * g_direct_hash(basis->toolchain);
}

static gboolean basis_equal(const void *a, const void *b)
{
    return !memcmp(a, b, sizeof(struct basis));
}

struct collector *collector_new(struct history *history, const struct rules *rules, char **globs, char **columns)
{
    struct collector *collector = g_new(struct collector, 1);
    *collector = (struct collector){
        .history = history,
        .rules = rules,
        .globs = globs,
        .shown = columns,
        .readers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, reader_free),
        .columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        .builds = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .bases = g_hash_table_new_full(basis_hash, basis_equal, g_free, NULL),
        .pairing = pairing_new(history),
        .numbers = g_array_new(FALSE, FALSE, sizeof(double)),
    };
    return collector;
}

void collector_free(struct collector *collector)
{
    g_hash_table_unref(collector->readers);
    g_hash_table_unref(collector->columns);
    g_hash_table_unref(collector->builds);
    g_hash_table_unref(collector->bases);
    pairing_free(collector->pairing);
    g_array_unref(collector->numbers);
    g_free(collector);
}

void collector_use_manifests(struct collector *collector, outside_test *agree, const void *data)
{
    collector->outsides_agree = agree;
    collector->outside_data = data;
}

static const char *intern(const struct collector *collector, const char *text)
{
    return text ? g_string_chunk_insert_const(collector->history->strings, text) : NULL;
}

/* Decodes the header only if the build or the columns, which name the machines, are new. */
static bool open_entry(struct collector *collector, const struct note_entry *entry)
{
    collector->fingerprint = intern(collector, entry->fingerprint);
    collector->build = g_hash_table_lookup(collector->builds, entry->build);
    collector->entry_columns = g_hash_table_lookup(collector->columns, entry->columns);
    if (collector->build && collector->entry_columns)
        return true;

    g_autoptr(results) header = note_decode_header(entry, NULL);
    g_autoptr(GArray) columns = note_columns(entry);
    if (!header || !columns)
        return false;
    pairing_add_machines(collector->pairing, header->machines);
    if (!collector->entry_columns) {
        collector->entry_columns = columns;
        g_array_set_size(collector->numbers, MAX(collector->numbers->len, columns->len));
        g_hash_table_insert(collector->columns, g_strdup(entry->columns), g_steal_pointer(&columns));
    }
    if (!collector->build) {
        fields_set(header->build, TOOLCHAIN, NULL);
        g_autofree char *recipe = fields_join(header->build, " ");
        struct build *build = g_new(struct build, 1);
        *build = (struct build){intern(collector, entry->build), intern(collector, recipe)};
        g_hash_table_insert(collector->builds, (char *)build->digest, build);
        collector->build = build;
    }
    return true;
}

static struct reader *reader_of(struct collector *collector, const struct note_row *row)
{
    struct reader *reader = g_hash_table_lookup(collector->readers, row->identity);
    g_autoptr(result) result = reader ? NULL : note_decode_row(row, collector->entry_columns, NULL);
    if (!result)
        return reader;
    reader = g_new0(struct reader, 1);
    reader->thresholds = thresholds_in_force(result, collector->rules);
    reader->toolchains = g_hash_table_new(NULL, NULL);
    if (result_selected(result, collector->globs))
        reader->track = history_add_track(collector->history, g_steal_pointer(&result));
    g_hash_table_insert(collector->readers, g_strdup(row->identity), reader);
    return reader;
}

static struct trend *trend_of(const struct collector *collector, const struct reader *reader,
                              const struct note_column *column)
{
    enum metric_kind kind = column->machine ? METRIC_SAMPLE : METRIC_COUNT;
    struct trend *trend = (struct trend *)track_trend(reader->track, column->metric);
    if (trend)
        return trend->kind == kind ? trend : NULL;
    struct threshold threshold = thresholds_get(reader->thresholds, column->metric);
    if (!threshold.gates && !(collector->shown && g_strv_contains((const char **)collector->shown, column->metric)))
        return NULL;
    trend = g_new(struct trend, 1);
    const struct result *row = reader->track->row;
    double per = row->group && row->per && metric_is_total(column->metric) ? row->per : 1;
    *trend = (struct trend){.metric = intern(collector, column->metric),
                            .kind = kind,
                            .threshold = threshold.gates ? threshold.fraction : NAN,
                            .per = per,
                            .floor = threshold.floor / per,
                            .risk = alarm_risk(collector->rules, STEPS_AT_RISK, 1),
                            .points = g_array_new(FALSE, FALSE, sizeof(struct point))};
    g_ptr_array_add(reader->track->trends, trend);
    return trend;
}

static void follow_columns(const struct collector *collector, struct reader *reader)
{
    const GArray *columns = reader->columns = collector->entry_columns;
    reader->trends = g_renew(struct trend *, reader->trends, columns->len);
    for (guint i = 0; i < columns->len; i++)
        reader->trends[i] = trend_of(collector, reader, &g_array_index(columns, struct note_column, i));
}

/*
 * A commit that edits the build command answers for the result, although the toolchain's hash changes with it. If that
 * hash changes alone, the compiler did, and no commit is to blame.
 */
static void follow_build(const struct collector *collector, struct reader *reader)
{
    const struct build *build = reader->build = collector->build;
    const char *known = g_hash_table_lookup(reader->toolchains, build->digest);
    if (known)
        reader->toolchain = known;
    else if (!g_hash_table_add(reader->toolchains, (char *)build->recipe) || !reader->toolchain)
        reader->toolchain = build->digest;
    g_hash_table_insert(reader->toolchains, (char *)build->digest, (char *)reader->toolchain);
}

static bool extends(const struct collector *collector, const struct reader *reader, const struct strand *strand,
                    const struct note_row *row)
{
    return strand->basis.fingerprint == collector->fingerprint && strand->basis.toolchain == reader->toolchain &&
           g_str_equal(strand->basis.definition, row->definition) &&
           (g_str_equal(strand->last, row->outside) ||
            (collector->outsides_agree &&
             collector->outsides_agree(strand->last, row->outside, collector->outside_data)));
}

/* A commit that begins or ceases to use an outside file answers for that. Only a file that changed is no commit's. */
static void follow_outside(const struct collector *collector, struct reader *reader, const struct note_row *row)
{
    struct strand *strands = reader->strands;
    unsigned index = 0;
    while (index < MOST_STRANDS && !extends(collector, reader, &strands[index], row))
        index++;
    struct strand strand = index < MOST_STRANDS
                               ? strands[index]
                               : (struct strand){.basis = {.fingerprint = collector->fingerprint,
                                                           .outside = intern(collector, row->outside),
                                                           .definition = intern(collector, row->definition),
                                                           .toolchain = reader->toolchain}};
    if (g_strcmp0(strand.last, row->outside) != 0)
        strand.last = intern(collector, row->outside);
    memmove(strands + 1, strands, MIN(index, MOST_STRANDS - 1) * sizeof *strands);
    strands[0] = strand;
}

static unsigned basis_of(struct collector *collector, const struct trend *trend, struct basis wanted)
{
    struct history *history = collector->history;
    if (trend->points->len) {
        unsigned index = trend_point(trend, trend->points->len - 1)->basis;
        const struct basis *last = history_basis(history, index);
        if (last->fingerprint == wanted.fingerprint && last->toolchain == wanted.toolchain &&
            !g_strcmp0(last->definition, wanted.definition) && !g_strcmp0(last->machine, wanted.machine) &&
            !g_strcmp0(last->outside, wanted.outside))
            return index;
    }
    wanted.definition = intern(collector, wanted.definition);
    wanted.outside = intern(collector, wanted.outside);
    wanted.machine = intern(collector, wanted.machine);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(collector->bases, &wanted));
    if (!number) {
        number = g_array_append_val(history->bases, wanted)->len;
        g_hash_table_insert(collector->bases, g_memdup2(&wanted, sizeof wanted), GUINT_TO_POINTER(number));
    }
    return number - 1;
}

static void add_draws(struct trend *trend, struct point *point, const struct note_row *row, double scale)
{
    GArray *draws = details_draws(row, trend->metric);
    point->drawn_out = details_has(details_absences(row), ALL_DRAWS);
    if (!draws)
        return;
    items_foreach (int64_t, draw, draws)
        *draw = scale == 1 ? *draw : llround((double)*draw * scale);
    if (!trend->draws)
        trend->draws = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_ptr_array_add(trend->draws, draws);
    point->draws = trend->draws->len;
}

static void add_point(struct collector *collector, const struct reader *reader, const struct note_row *row,
                      unsigned column)
{
    struct trend *trend = reader->trends[column];
    double scale = details_scale(row, reader->track->row, trend->metric);
    struct point point = {g_array_index(collector->numbers, double, column) * scale / trend->per,
                          .commit = collector->commit};
    struct basis basis = {.definition = row->definition, .toolchain = reader->toolchain};
    if (trend->kind == METRIC_SAMPLE) {
        basis.machine = g_array_index(reader->columns, struct note_column, column).machine;
    } else {
        basis.fingerprint = collector->fingerprint;
        basis.outside = reader->strands[0].basis.outside;
        point.exact = !strcmp(row->state, stability_names[STABILITY_EXACT]) || !count_is_simulated(trend->metric);
        if (!point.exact && !strcmp(row->state, NOTE_CLOCK_BOUND))
            point.spread = INFINITY;
        else if (!point.exact && !strcmp(row->state, stability_names[STABILITY_VARIES]))
            point.spread =
                spread_of_varying(details_range(row, trend->metric) * scale / trend->per, details_count_runs(row));
    }
    point.basis = basis_of(collector, trend, basis);
    for (guint i = trend->points->len; i-- && trend_point(trend, i)->commit == point.commit;)
        if (trend_point(trend, i)->basis == point.basis)
            return;
    if (point.exact && collector->row_mentions_draws)
        add_draws(trend, &point, row, scale);
    g_array_append_val(trend->points, point);
}

static void add_failure(const struct collector *collector, const struct reader *reader)
{
    GArray *failures = reader->track->failures;
    bool known = failures->len && g_array_index(failures, unsigned, failures->len - 1) == collector->commit;
    if (!known && reader->measured_on != collector->commit + 1)
        g_array_append_val(failures, collector->commit);
    struct revision *revision = history_revision(collector->history, collector->commit);
    revision->broken = !revision->measured;
}

static void mark_measured(const struct collector *collector, struct reader *reader)
{
    GArray *failures = reader->track->failures;
    if (failures->len && g_array_index(failures, unsigned, failures->len - 1) == collector->commit)
        g_array_set_size(failures, failures->len - 1);
    reader->measured_on = collector->commit + 1;
    struct revision *revision = history_revision(collector->history, collector->commit);
    revision->measured = true;
    revision->broken = false;
}

/* False if the row is damaged. */
static bool add_row(struct collector *collector, const struct note_row *row)
{
    struct reader *reader = reader_of(collector, row);
    if (!reader || !reader->track)
        return reader;
    if (g_strv_contains(status_names, row->state)) {
        if (!g_str_equal(row->state, status_names[STATUS_SKIPPED]))
            add_failure(collector, reader);
        return true;
    }
    /* A row that failed at first has had no iterations to tell. */
    if (reader->track->row->group && !reader->track->trends->len)
        reader->track->row->per = details_per(row);
    double *numbers = (double *)collector->numbers->data;
    if (!note_numbers(row, numbers, collector->entry_columns->len))
        return false;

    mark_measured(collector, reader);
    if (reader->columns != collector->entry_columns)
        follow_columns(collector, reader);
    if (reader->build != collector->build)
        follow_build(collector, reader);
    follow_outside(collector, reader, row);
    collector->row_mentions_draws = details_mention_draws(row);
    for (guint i = 0; i < reader->columns->len; i++)
        if (reader->trends[i] && isfinite(numbers[i]))
            add_point(collector, reader, row, i);
    pairing_add_row(collector->pairing, reader->track, row, collector->commit);
    return true;
}

void collector_add_note(struct collector *collector, unsigned commit, char *text)
{
    collector->commit = commit;
    const char *id = history_revision(collector->history, commit)->id;
    for (struct note_entry entry; note_next_entry(&text, id, &entry);) {
        bool sound = entry.state == ENTRY_SOUND && open_entry(collector, &entry);
        for (struct note_row row; sound && note_next_row(&entry, &row);)
            sound = add_row(collector, &row);
        collector->history->damaged += !sound || entry.state != ENTRY_SOUND;
    }
    pairing_settle(collector->pairing);
}

void collector_finish(struct collector *collector)
{
    GPtrArray *paired = g_ptr_array_new();
    pairing_judge(collector->pairing, collector->rules, paired);
    history_analyse(collector->history, paired);
}
