#include "harness/store/coverage.h"

#include "harness/native/machine.h"
#include "harness/store/notes.h"
#include "parsers/model/suite.h"
#include "parsers/notes/details.h"
#include "parsers/notes/member.h"
#include "parsers/notes/write.h"

#include <math.h>

#define TIME "wall_ns"

struct outline {
    char *fingerprint, *build; /* see note_digest() */
    GHashTable *definitions;   /* by note_identity() */
    char **globs;
};

struct outline *outline_new(const struct results *unmeasured, char **globs)
{
    struct outline *outline = g_new(struct outline, 1);
    *outline = (struct outline){note_digest(unmeasured->fingerprint), note_digest(unmeasured->build),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), g_strdupv(globs)};
    array_foreach (const struct result *row, unmeasured->rows)
        g_hash_table_insert(outline->definitions, note_identity(row),
                            g_strdup(fields_get(row->hashes, HASH_DEFINITION)));
    return outline;
}

void outline_free(struct outline *outline)
{
    g_free(outline->fingerprint);
    g_free(outline->build);
    g_hash_table_unref(outline->definitions);
    g_strfreev(outline->globs);
    g_free(outline);
}

struct survey {
    const struct passes *passes;
    bool retry_failed;
    const char *machine;
    GHashTable *columns_by_text;

    GPtrArray *commits;   /* those to read */
    GPtrArray *coverages; /* for each of them, the one that it is read for */
    GHashTable *unpaired; /* for a coverage, the identities of rows that lack pairs unless the old side failed,
 each with that of its group or NULL */

    /* Of the row at hand. */
    const GArray *columns;
    GArray *numbers;
    struct note_member member;
};

/* A median from @machine, or with NULL from any. A count is from none. */
static bool has_number(const struct survey *survey, const char *metric, bool sampled, const char *machine)
{
    for (guint i = 0; i < survey->columns->len; i++) {
        const struct note_column *column = &g_array_index(survey->columns, struct note_column, i);
        if (sampled == (column->machine != NULL) && g_str_equal(column->metric, metric) &&
            (!machine || !g_strcmp0(column->machine, machine)) && !isnan(g_array_index(survey->numbers, double, i)))
            return true;
    }
    return false;
}

static bool has_events(const struct survey *survey, const struct note_row *row)
{
    const char *absences = details_absences(row);
    fields_foreach (node, survey->passes->names)
        if (!has_number(survey, field_value(node), true, NULL) && !details_has(absences, field_value(node)))
            return false;
    return true;
}

static unsigned paired_timings(const struct note_row *row, const struct job *job)
{
    g_autofree char *prefix = job_pair_prefix(job);
    struct sample_index index = details_index(row);
    struct batch_cursor cursor = details_batches(&index, TIME);
    unsigned count = 0;
    for (struct paired_batch batch; details_next_batch(&cursor, &batch);)
        count += g_str_has_prefix(batch.pair, prefix);
    return count;
}

static bool has_failed(const struct note_row *row)
{
    return g_strv_contains(status_names, row->state);
}

static bool has_pairs(const struct survey *survey, struct coverage *coverage, const struct note_row *row)
{
    const struct job *job = coverage->job;
    bool enough_alone = job->rerun || has_number(survey, TIME, true, NULL);
    if (!g_hash_table_contains(coverage->old->definitions, survey->member.whole ? survey->member.whole : row->identity))
        return enough_alone;
    if (paired_timings(row, job) >= MAX(job->rerun, 1))
        return true;
    if (!enough_alone || survey->retry_failed)
        return false;
    if (!g_hash_table_contains(survey->unpaired, coverage))
        g_hash_table_insert(survey->unpaired, coverage, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free));
    g_hash_table_insert(g_hash_table_lookup(survey->unpaired, coverage), g_strdup(row->identity),
                        g_strdup(survey->member.whole));
    return true;
}

static bool row_suffices(const struct survey *survey, struct coverage *coverage, const struct note_row *row)
{
    const struct job *job = coverage->job;
    if (has_failed(row))
        return !survey->retry_failed;
    if (!note_numbers(row, (double *)survey->numbers->data, survey->columns->len))
        return false;
    if (job->counts && !has_number(survey, "Ir", false, NULL) &&
        (survey->retry_failed || !details_has(details_absences(row), ALL_COUNTS)))
        return false;
    if (!job->samples)
        return true;
    if (!job->rerun && survey->passes && !has_events(survey, row))
        return false;
    return job->old ? has_pairs(survey, coverage, row) : has_number(survey, TIME, true, survey->machine);
}

static bool next_entry_like(char **text, const char *commit, const struct outline *outline, struct note_entry *entry)
{
    while (note_next_entry(text, commit, entry))
        if (entry->state == ENTRY_SOUND && g_str_equal(entry->fingerprint, outline->fingerprint) &&
            g_str_equal(entry->build, outline->build))
            return true;
    return false;
}

static bool is_outlined(const struct outline *outline, const struct note_row *row, const struct note_member *member)
{
    const char *identity = member->whole ? member->whole : row->identity;
    return !g_strcmp0(g_hash_table_lookup(outline->definitions, identity), row->definition) &&
           (!member->whole || name_selected(member->name, outline->globs) ||
            name_selected(member->group, outline->globs));
}

/* Only a run shows which rows a framework has. Whether the one that stored this row looked for all that are wanted. */
static bool shows_all(const struct outline *outline, const struct note_member *member)
{
    g_autofree char *wanted = member->selection ? selection_digest(member->group, outline->globs) : NULL;
    return !g_strcmp0(wanted, member->selection);
}

/* How many of the outline's rows the entry has. One that stands for a framework's needs all of those. */
static guint count_sufficient(struct survey *survey, struct coverage *coverage, struct note_entry *entry)
{
    g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) lacking = g_ptr_array_new_with_free_func(g_free);
    for (struct note_row row; note_next_row(entry, &row); note_member_clear(&survey->member)) {
        survey->member = note_member_of(&row);
        const char *whole = survey->member.whole;
        if (!is_outlined(coverage->new, &row, &survey->member))
            continue;
        bool suffices = row_suffices(survey, coverage, &row);
        if (!suffices && whole)
            g_ptr_array_add(lacking, g_strdup(whole));
        if (suffices && shows_all(coverage->new, &survey->member))
            g_hash_table_add(shown, g_strdup(whole ? whole : row.identity));
    }
    array_foreach (const char *whole, lacking)
        g_hash_table_remove(shown, whole);
    return g_hash_table_size(shown);
}

static bool follow_columns(struct survey *survey, const struct note_entry *entry)
{
    GArray *columns = g_hash_table_lookup(survey->columns_by_text, entry->columns);
    if (!columns) {
        columns = note_columns(entry);
        if (!columns)
            return false;
        g_hash_table_insert(survey->columns_by_text, g_strdup(entry->columns), columns);
    }
    survey->columns = columns;
    g_array_set_size(survey->numbers, columns->len);
    return true;
}

static void examine_new(unsigned index, char *text, void *data)
{
    struct survey *survey = data;
    struct coverage *coverage = survey->coverages->pdata[index];
    for (struct note_entry entry;
         !coverage->covered && next_entry_like(&text, coverage->job->commit, coverage->new, &entry);) {
        if (!follow_columns(survey, &entry))
            continue;
        guint sufficient = count_sufficient(survey, coverage, &entry);
        coverage->covered = entry.state == ENTRY_SOUND && sufficient == g_hash_table_size(coverage->new->definitions);
    }
}

/* @known has the groups whose rows the old side has shown, and those of their rows that it measured. */
static gboolean has_no_partner(void *identity, void *whole, void *known)
{
    return whole && g_hash_table_contains(known, whole) && !g_hash_table_contains(known, identity);
}

static void examine_old(unsigned index, char *text, void *data)
{
    struct survey *survey = data;
    struct coverage *coverage = survey->coverages->pdata[index];
    GHashTable *unpaired = g_hash_table_lookup(survey->unpaired, coverage);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (struct note_entry entry; next_entry_like(&text, coverage->job->old, coverage->old, &entry);) {
        for (struct note_row row; note_next_row(&entry, &row);) {
            g_auto(note_member) member = note_member_of(&row);
            if (!is_outlined(coverage->old, &row, &member))
                continue;
            if (has_failed(&row))
                g_hash_table_remove(unpaired, row.identity);
            else if (member.whole)
                g_hash_table_add(known, g_strdup(row.identity));
            if (member.group && shows_all(coverage->old, &member))
                g_hash_table_add(known, g_strdup(member.whole ? member.whole : row.identity));
        }
    }
    g_hash_table_foreach_remove(unpaired, has_no_partner, known);
    coverage->covered = !g_hash_table_size(unpaired);
}

static void ask(struct survey *survey, struct coverage *coverage, char *commit)
{
    coverage->covered = false;
    g_ptr_array_add(survey->commits, commit);
    g_ptr_array_add(survey->coverages, coverage);
}

bool store_cover(const struct store *store, GArray *coverages, const struct passes *passes, bool retry_failed,
                 GError **error)
{
    g_autoptr(GHashTable) columns =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) unpaired = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GPtrArray) commits = g_ptr_array_new(), asked = g_ptr_array_new();
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GTree) machine = NULL;
    struct survey survey = {passes, retry_failed, NULL, columns, commits, asked, unpaired, NULL, numbers, {0}};
    items_foreach (struct coverage, coverage, coverages) {
        if (!machine && coverage->job->samples && !coverage->job->old)
            machine = machine_describe();
        coverage->covered = true;
        if (g_hash_table_size(coverage->new->definitions))
            ask(&survey, coverage, coverage->job->commit);
    }
    survey.machine = machine ? fields_get(machine, "id") : NULL;
    if (!notes_scan(store->notes, commits, examine_new, &survey, error))
        return false;

    g_ptr_array_set_size(commits, 0);
    g_ptr_array_set_size(asked, 0);
    items_foreach (struct coverage, coverage, coverages)
        if (coverage->covered && g_hash_table_contains(unpaired, coverage))
            ask(&survey, coverage, coverage->job->old);
    return notes_scan(store->notes, commits, examine_old, &survey, error);
}
