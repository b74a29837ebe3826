#include "harness/gate/drift.h"

#include "harness/gate/policy.h"
#include "parsers/notes/scan.h"
#include "parsers/notes/write.h"

#include <string.h>

#define FIRST_PROBES 64
#define NARROWING 16

/* A row's origin is at a position from @low up to @high, which is the oldest found so far or the timeline's end. */
struct hunt {
    const struct result *head;
    guint low, high;
    struct result *found;
};

struct round {
    const struct timeline *timeline;
    char *fingerprint, *build;
    GHashTable *hunts; /* by note_identity() */
    GArray *probes;    /* guint: the positions being read */
};

/* Takes what @tip brought onto the first-parent line out of @unseen: itself, and for a merge the whole branch. */
static void add_acceptances(struct timeline *timeline, const char *tip, GHashTable *unseen)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, (char *)tip);
    while (pending->len) {
        const struct commit *commit = g_hash_table_lookup(unseen, g_ptr_array_steal_index(pending, pending->len - 1));
        if (!commit)
            continue;
        g_hash_table_remove(unseen, commit->id);
        acceptances_add(timeline->acceptances, commit, NULL);
        for (char **parent = commit->parents; *parent; parent++)
            g_ptr_array_add(pending, *parent);
    }
    while (timeline->positions->len < timeline->acceptances->len)
        g_array_append_val(timeline->positions, timeline->commits->len);
}

static bool fill_timeline(struct timeline *timeline, const struct notes *notes, const char *base, GError **error)
{
    g_autoptr(GPtrArray) line =
        notes->tip ? repository_first_parents(notes->repository, NULL, base, error) : g_ptr_array_new();
    if (!line)
        return false;
    guint oldest = 0;
    while (oldest < line->len && !g_hash_table_contains(notes->files, line->pdata[oldest]))
        oldest++;
    if (oldest == line->len)
        return true;

    g_autoptr(GPtrArray) log = repository_log(notes->repository, line->pdata[oldest], base, false, error);
    if (!log)
        return false;
    g_autoptr(GHashTable) unseen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < log->len; i++)
        g_hash_table_insert(unseen, ((struct commit *)log->pdata[i])->id, log->pdata[i]);
    for (guint i = oldest; i < line->len; i++) {
        add_acceptances(timeline, line->pdata[i], unseen);
        if (g_hash_table_contains(notes->files, line->pdata[i]))
            g_ptr_array_add(timeline->commits, g_strdup(line->pdata[i]));
    }
    return true;
}

struct timeline *timeline_new(const struct notes *notes, const char *base, GError **error)
{
    struct timeline *timeline = g_new(struct timeline, 1);
    *timeline = (struct timeline){g_ptr_array_new_with_free_func(g_free), acceptances_new(),
                                  g_array_new(FALSE, FALSE, sizeof(guint))};
    if (fill_timeline(timeline, notes, base, error))
        return timeline;
    timeline_free(timeline);
    return NULL;
}

void timeline_free(struct timeline *timeline)
{
    if (!timeline)
        return;
    g_ptr_array_unref(timeline->commits);
    g_ptr_array_unref(timeline->acceptances);
    g_array_unref(timeline->positions);
    g_free(timeline);
}

static guint last_accepted(const struct timeline *timeline, const struct result *row)
{
    for (guint i = timeline->acceptances->len; i--;)
        if (acceptance_names(timeline->acceptances->pdata[i], row))
            return g_array_index(timeline->positions, guint, i);
    return 0;
}

static void hunt_free(void *data)
{
    struct hunt *hunt = data;
    result_free(hunt->found);
    g_free(hunt);
}

static void examine_entry(struct round *round, struct note_entry *entry, guint position)
{
    g_autoptr(GArray) columns = note_columns(entry);
    for (struct note_row row; columns && note_next_row(entry, &row);) {
        struct hunt *hunt = g_hash_table_lookup(round->hunts, row.identity);
        if (!hunt || position < hunt->low || position >= hunt->high ||
            g_strcmp0(row.definition, fields_get(hunt->head->hashes, HASH_DEFINITION)) ||
            g_strcmp0(row.outside, fields_get(hunt->head->hashes, HASH_OUTSIDE)))
            continue;
        g_autoptr(result) stored = note_decode_row(&row, columns, NULL);
        if (stored && result_was_counted(stored)) {
            result_free(hunt->found);
            hunt->found = g_steal_pointer(&stored);
            hunt->high = position;
        }
    }
}

static void examine_note(unsigned index, char *text, void *data)
{
    struct round *round = data;
    guint position = g_array_index(round->probes, guint, index);
    for (struct note_entry entry; note_next_entry(&text, round->timeline->commits->pdata[position], &entry);)
        if (entry.state == ENTRY_SOUND && !strcmp(entry.fingerprint, round->fingerprint) &&
            !strcmp(entry.build, round->build))
            examine_entry(round, &entry, position);
}

/* Reads the start of each hunt's range and every @stride-th note in it, and leaves only the last gap open. */
static bool narrow(const struct notes *notes, struct round *round, guint stride, GError **error)
{
    const GPtrArray *all = round->timeline->commits;
    g_autoptr(GList) hunts = g_hash_table_get_values(round->hunts);
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    for (GList *link = hunts; link; link = link->next) {
        const struct hunt *hunt = link->data;
        for (guint position = hunt->low; position < hunt->high; position += stride - position % stride)
            g_hash_table_add(wanted, all->pdata[position]);
    }
    g_autoptr(GArray) probes = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GPtrArray) commits = g_ptr_array_new();
    for (guint position = 0; position < all->len; position++) {
        if (g_hash_table_contains(wanted, all->pdata[position])) {
            g_array_append_val(probes, position);
            g_ptr_array_add(commits, all->pdata[position]);
        }
    }
    round->probes = probes;
    if (!notes_scan(notes, commits, examine_note, round, error))
        return false;
    for (GList *link = hunts; link; link = link->next) {
        struct hunt *hunt = link->data;
        if (hunt->low < hunt->high)
            hunt->low = MAX(hunt->low, (hunt->high - 1) / stride * stride) + 1;
    }
    return true;
}

static void origin_free(void *data)
{
    struct drift_origin *origin = data;
    result_free((struct result *)origin->row);
    g_free(origin);
}

static GHashTable *collect_origins(const struct round *round)
{
    GHashTable *origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, origin_free);
    g_autoptr(GList) hunts = g_hash_table_get_values(round->hunts);
    for (GList *link = hunts; link; link = link->next) {
        struct hunt *hunt = link->data;
        if (!hunt->found)
            continue;
        struct drift_origin *origin = g_new(struct drift_origin, 1);
        *origin = (struct drift_origin){g_steal_pointer(&hunt->found), round->timeline->commits->pdata[hunt->high]};
        g_hash_table_insert(origins, result_key(hunt->head), origin);
    }
    return origins;
}

GHashTable *drift_origins(const struct notes *notes, const struct timeline *timeline, const struct results *head,
                          GTree *build, GError **error)
{
    guint end = timeline->commits->len;
    g_autoptr(GHashTable) hunts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, hunt_free);
    for (guint i = 0; i < head->rows->len; i++) {
        const struct result *row = head->rows->pdata[i];
        struct hunt *hunt = g_new(struct hunt, 1);
        *hunt = (struct hunt){.head = row, .low = last_accepted(timeline, row), .high = end};
        g_hash_table_insert(hunts, note_identity(row), hunt);
    }
    g_autofree char *fingerprint_digest = note_digest(head->fingerprint), *build_digest = note_digest(build);
    struct round round = {timeline, fingerprint_digest, build_digest, hunts, NULL};
    guint stride = 1;
    while (end / stride > FIRST_PROBES)
        stride *= NARROWING;
    for (; stride; stride /= NARROWING)
        if (!narrow(notes, &round, stride, error))
            return NULL;
    return collect_origins(&round);
}
