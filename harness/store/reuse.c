#include "harness/store/reuse.h"

#include "harness/native/machine.h"

static bool made_alike(const struct results *entry, GTree *fingerprint, GTree *build)
{
    return !fields_difference(entry->fingerprint, fingerprint) && !fields_difference(entry->build, build);
}

static bool same_hash(const struct result *stored, const struct result *wanted, const char *key)
{
    return !g_strcmp0(fields_get(stored->hashes, key), fields_get(wanted->hashes, key));
}

/* A gate's base. Stored counts stand in only where measuring could not change the verdict. */

struct results *reuse_base_entry(const GPtrArray *entries, GTree *fingerprint, GTree *build, char **reason)
{
    const char *other_fingerprint = NULL, *other_build = NULL;
    array_foreach (struct results *entry, entries) {
        if (made_alike(entry, fingerprint, build))
            return entry;
        const char *difference = fields_difference(entry->fingerprint, fingerprint);
        if (difference)
            other_fingerprint = difference;
        else
            other_build = fields_difference(entry->build, build);
    }
    if (other_build)
        *reason = g_strdup_printf("its stored counts come from another build %s", other_build);
    else if (other_fingerprint)
        *reason = g_strdup_printf("the fingerprint of its stored counts differs in '%s'", other_fingerprint);
    else
        *reason = g_strdup("no counts are stored for it");
    return NULL;
}

static bool had_real_clock(const struct result *row)
{
    return g_ptr_array_find_with_equal_func(row->causes, "real clock", g_str_equal, NULL);
}

const char *reuse_base_objection(const struct result *stored, const struct result *head, const struct rules *rules)
{
    if (!stored || stored->status != STATUS_OK || !result_was_counted(stored))
        return "has no stored counts";
    if (!same_hash(stored, head, HASH_DEFINITION))
        return "was stored under another definition";
    if (head->status != STATUS_OK)
        return NULL;
    if (!same_hash(stored, head, HASH_OUTSIDE))
        return "was stored with other outside programs or libraries";
    if (had_real_clock(stored) != had_real_clock(head))
        return "could be pinned on one side only";
    array_foreach (struct count *count, head->counts)
        if (!result_count(stored, count->name))
            return "has not all its counts stored";
    const struct count *instructions = result_count(stored, "Ir");
    if (instructions && instructions->min < instructions->max && !instructions->runs)
        return "varies, and was stored without its single runs";
    if (!counts_moved(stored, head, rules))
        return NULL;
    return stored->stability == STABILITY_VARIES || head->stability == STABILITY_VARIES
               ? "varies, and the stored runs do not show it to be unchanged"
               : "moved past a threshold against the stored counts";
}

/* Drift. */

bool reuse_as_origin(const char *definition, const char *outside, const struct result *head)
{
    return !g_strcmp0(definition, fields_get(head->hashes, HASH_DEFINITION)) &&
           !g_strcmp0(outside, fields_get(head->hashes, HASH_OUTSIDE));
}

/* A sweep. Samples count too, and outside libraries do not. */

struct inquiry {
    const struct job_outline *outline;
    GHashTable *old, *new; /* each side's stored rows by result_key(); NULL if it has none */
    GHashTable *partners;  /* the rows that the old side would have */
    const char *machine;
};

static GHashTable *index_alike(const GPtrArray *entries, const struct results *wanted)
{
    array_foreach (const struct results *entry, entries)
        if (made_alike(entry, wanted->fingerprint, wanted->build))
            return results_index(entry);
    return NULL;
}

static const struct result *find_alike(GHashTable *rows, const struct result *wanted)
{
    g_autofree char *key = result_key(wanted);
    const struct result *row = rows ? g_hash_table_lookup(rows, key) : NULL;
    return row && same_hash(row, wanted, HASH_DEFINITION) ? row : NULL;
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

static bool is_paired_enough(const struct inquiry *inquiry, const struct result *row)
{
    const struct job *job = inquiry->outline->job;
    g_autofree char *key = result_key(row), *prefix = job_pair_prefix(job);
    const struct result *partner = find_alike(inquiry->old, row);
    bool cannot_pair = !g_hash_table_contains(inquiry->partners, key) ||
                       (partner && partner->status != STATUS_OK && !inquiry->outline->retry_failed);
    return cannot_pair ? job->rerun || timings(row, NULL, NULL) : timings(row, NULL, prefix) >= MAX(job->rerun, 1);
}

static bool row_is_stored(const struct inquiry *inquiry, const struct result *wanted)
{
    const struct job_outline *outline = inquiry->outline;
    const struct job *job = outline->job;
    const struct result *row = find_alike(inquiry->new, wanted);
    if (!row || row->status != STATUS_OK)
        return row && !outline->retry_failed;
    if (job->counts && !result_count(row, "Ir") && (!fields_get(row->absent, ALL_COUNTS) || outline->retry_failed))
        return false;
    if (!job->samples)
        return true;
    if (!job->rerun && outline->passes && !passes_cover(outline->passes, row))
        return false;
    return job->old ? is_paired_enough(inquiry, row) : timings(row, inquiry->machine, NULL);
}

bool reuse_job(const struct store *store, const struct job_outline *outline, bool *stored, GError **error)
{
    const struct results *old = outline->old, *new = outline->new;
    g_autoptr(GPtrArray) new_entries = store_read(store, new->commit, NULL, error);
    g_autoptr(GPtrArray) old_entries = new_entries && old ? store_read(store, old->commit, NULL, error) : NULL;
    if (!new_entries || (old && !old_entries))
        return false;

    g_autoptr(GHashTable) new_rows = index_alike(new_entries, new);
    g_autoptr(GHashTable) old_rows = old ? index_alike(old_entries, old) : NULL;
    g_autoptr(GHashTable) partners = old ? results_index(old) : NULL;
    g_autoptr(GTree) machine = outline->job->samples && !outline->job->old ? machine_describe() : NULL;
    struct inquiry inquiry = {outline, old_rows, new_rows, partners, machine ? fields_get(machine, "id") : NULL};
    *stored = true;
    array_foreach (const struct result *row, new->rows)
        *stored = *stored && row_is_stored(&inquiry, row);
    return true;
}

/* Bisecting. Outside libraries are compared later, between the two commits. */

static bool stands_in(const struct results *entry, const struct results *wanted)
{
    if (!made_alike(entry, wanted->fingerprint, wanted->build))
        return false;
    g_autoptr(GHashTable) rows = results_index(entry);
    array_foreach (const struct result *row, wanted->rows) {
        g_autofree char *key = result_key(row);
        const struct result *stored = g_hash_table_lookup(rows, key);
        if (!stored || stored->status != STATUS_OK || !result_was_counted(stored) ||
            !same_hash(stored, row, HASH_DEFINITION))
            return false;
    }
    return true;
}

/* Leaves the counts of the rows of @wanted and their regions, under its thresholds. */
static void trim(struct results *entry, const struct results *wanted)
{
    g_autoptr(GHashTable) rows = results_index(wanted);
    for (guint i = entry->rows->len; i--;) {
        struct result *row = entry->rows->pdata[i], whole = *row;
        whole.region = NULL;
        g_autofree char *key = result_key(&whole);
        const struct result *model = g_hash_table_lookup(rows, key);
        if (!model) {
            g_ptr_array_remove_index(entry->rows, i);
            continue;
        }
        g_ptr_array_set_size(row->samples, 0);
        fields_set(row->absent, ALL_SAMPLES, NULL);
        g_tree_unref(row->thresholds);
        row->thresholds = fields_copy(model->thresholds);
    }
}

struct results *reuse_counts(const struct store *store, const struct results *wanted)
{
    g_autoptr(GPtrArray) entries = store_read(store, wanted->commit, NULL, NULL);
    for (guint i = 0; i < array_length(entries); i++) {
        if (stands_in(entries->pdata[i], wanted)) {
            trim(entries->pdata[i], wanted);
            return g_ptr_array_steal_index(entries, i);
        }
    }
    return NULL;
}
