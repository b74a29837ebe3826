#include "harness/sweep/stored.h"

#include "harness/native/machine.h"
#include "parsers/notes/scan.h"

/* A side's rows as the notes have them. */
struct shelf {
    GPtrArray *entries;
    GHashTable *rows; /* by result_key() */
};

typedef struct shelf shelf;

static void shelf_clear(struct shelf *shelf)
{
    g_clear_pointer(&shelf->rows, g_hash_table_unref);
    g_clear_pointer(&shelf->entries, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(shelf, shelf_clear)

static bool shelf_read(struct shelf *shelf, const struct notes *notes, const struct results *wanted, GError **error)
{
    shelf->entries = notes_read(notes, wanted->commit, NULL, error);
    for (guint i = 0; shelf->entries && !shelf->rows && i < shelf->entries->len; i++) {
        const struct results *entry = shelf->entries->pdata[i];
        if (!fields_difference(entry->fingerprint, wanted->fingerprint) &&
            !fields_difference(entry->build, wanted->build))
            shelf->rows = results_index(entry);
    }
    return shelf->entries;
}

static const struct result *shelf_find(const struct shelf *shelf, const struct result *wanted)
{
    g_autofree char *key = result_key(wanted);
    const struct result *row = shelf->rows ? g_hash_table_lookup(shelf->rows, key) : NULL;
    bool alike =
        row && !g_strcmp0(fields_get(row->hashes, HASH_DEFINITION), fields_get(wanted->hashes, HASH_DEFINITION));
    return alike ? row : NULL;
}

/* How often @row was timed on @machine, or under a pair id that starts with @prefix. Both may be NULL. */
static unsigned timings(const struct result *row, const char *machine, const char *prefix)
{
    const struct series *series = result_series(row, "wall_ns");
    unsigned count = 0;
    for (guint i = 0; series && i < series->batches->len; i++) {
        const struct batch *batch = &g_array_index(series->batches, struct batch, i);
        count += (!machine || !g_strcmp0(batch->machine, machine)) &&
                 (!prefix || (batch->pair && g_str_has_prefix(batch->pair, prefix)));
    }
    return count;
}

struct inquiry {
    const struct sweep *sweep;
    const struct job *job;
    struct shelf *old, *new;
    GHashTable *partners; /* the old side's rows; NULL without one */
    const char *machine;
};

static bool is_paired_enough(const struct inquiry *inquiry, const struct result *row)
{
    g_autofree char *key = result_key(row), *prefix = job_pair_prefix(inquiry->job);
    const struct result *partner = shelf_find(inquiry->old, row);
    bool cannot_pair = !g_hash_table_contains(inquiry->partners, key) ||
                       (partner && partner->status != STATUS_OK && !inquiry->sweep->retry_failed);
    return cannot_pair ? inquiry->job->rerun || timings(row, NULL, NULL)
                       : timings(row, NULL, prefix) >= MAX(inquiry->job->rerun, 1);
}

static bool row_is_stored(const struct inquiry *inquiry, const struct result *wanted)
{
    const struct job *job = inquiry->job;
    const struct passes *passes = inquiry->sweep->passes;
    const struct result *row = shelf_find(inquiry->new, wanted);
    if (!row || row->status != STATUS_OK)
        return row && !inquiry->sweep->retry_failed;
    if (job->counts && !result_count(row, "Ir") &&
        (!fields_get(row->absent, ALL_COUNTS) || inquiry->sweep->retry_failed))
        return false;
    if (!job->samples)
        return true;
    if (!job->rerun && passes && !passes_cover(passes, row))
        return false;
    return job->old ? is_paired_enough(inquiry, row) : timings(row, inquiry->machine, NULL);
}

bool job_is_stored(struct sweep *sweep, const struct notes *notes, const struct job *job, bool *stored, GError **error)
{
    *stored = false;
    if (job->afresh || !g_hash_table_contains(notes->files, job->commit))
        return true;
    g_autoptr(job_sides) sides = job_sides_open(sweep, job, false, error);
    g_auto(shelf) old = {0}, new = {0};
    if (!sides || !shelf_read(&new, notes, sides->new->results, error) ||
        (sides->old && !shelf_read(&old, notes, sides->old->results, error)))
        return false;

    g_autoptr(GHashTable) partners = sides->old ? results_index(sides->old->results) : NULL;
    g_autoptr(GTree) machine = job->samples && !job->old ? machine_describe() : NULL;
    struct inquiry inquiry = {sweep, job, &old, &new, partners, machine ? fields_get(machine, "id") : NULL};
    GPtrArray *rows = sides->new->results->rows;
    *stored = true;
    for (guint i = 0; *stored && i < rows->len; i++)
        *stored = row_is_stored(&inquiry, rows->pdata[i]);
    return true;
}

static void failure_clear(void *data)
{
    struct failure *failure = data;
    g_free(failure->name);
    g_free(failure->variant);
}

struct scan {
    const GPtrArray *commits;
    void (*visit)(const struct results *results, void *data);
    void *data;
};

static void find_failures(unsigned position, char *text, void *data)
{
    struct scan *scan = data;
    g_autoptr(GHashTable) measured = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    for (struct note_entry entry; note_next_entry(&text, scan->commits->pdata[position], &entry);) {
        for (struct note_row row; note_next_row(&entry, &row);) {
            if (g_strv_contains(status_names, row.state))
                g_ptr_array_add(failed, row.identity);
            else
                g_hash_table_add(measured, row.identity);
        }
    }
    for (guint i = 0; i < failed->len; i++) {
        g_autoptr(json_t) identity =
            g_hash_table_add(measured, failed->pdata[i]) ? json_loads(failed->pdata[i], 0, NULL) : NULL;
        const char *name, *variant = NULL;
        if (json_unpack(identity, "{ss s?s}", "name", &name, "variant", &variant))
            continue;
        struct failure failure = {position, g_strdup(name), g_strdup(variant)};
        g_array_append_val(scan->data, failure);
    }
}

GArray *stored_failures(const struct notes *notes, const GPtrArray *commits, GError **error)
{
    g_autoptr(GArray) failures = g_array_new(FALSE, FALSE, sizeof(struct failure));
    g_array_set_clear_func(failures, failure_clear);
    struct scan scan = {.commits = commits, .data = failures};
    return notes_scan(notes, commits, find_failures, &scan, error) ? g_steal_pointer(&failures) : NULL;
}

static void visit_entries(unsigned position, char *text, void *data)
{
    struct scan *scan = data;
    for (struct note_entry entry; note_next_entry(&text, scan->commits->pdata[position], &entry);) {
        g_autoptr(results) results = note_decode_entry(&entry, NULL);
        if (results)
            scan->visit(results, scan->data);
    }
}

bool stored_each(const struct notes *notes, const GPtrArray *commits,
                 void (*visit)(const struct results *results, void *data), void *data, GError **error)
{
    return notes_scan(notes, commits, visit_entries, &(struct scan){commits, visit, data}, error);
}
