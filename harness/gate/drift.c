#include "harness/gate/drift.h"

#include "harness/app/gate/policy.h"
#include "harness/app/gate/reverts.h"
#include "parsers/notes/scan.h"
#include "parsers/notes/write.h"

#include <string.h>

#define FIRST_PROBES 64
#define NARROWING 16

/* A row's origin is at a position from @low up to @high, which is the oldest found so far or the timeline's end. */
struct hunt {
    const struct result *head;
    const char *metric; /* NULL for all that have no hunt of their own */
    struct hunt *next;  /* for the same row */
    guint low, high;
    struct result *found;
};

struct round {
    const struct timeline *timeline;
    char *fingerprint, *build;
    GPtrArray *hunts;
    GHashTable *by_identity; /* from note_identity() to a row's first hunt */
    GArray *probes;          /* guint: the positions being read */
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
    log_forget_reverted(log, NULL);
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

/* Where a trailer last named @metric of @row, or with NULL all of its metrics. */
static guint last_accepted(const struct timeline *timeline, const struct result *row, const char *metric)
{
    for (guint i = timeline->acceptances->len; i--;) {
        const struct acceptance *acceptance = timeline->acceptances->pdata[i];
        if (!g_strcmp0(acceptance->metric, metric) && acceptance_names(acceptance, row))
            return g_array_index(timeline->positions, guint, i);
    }
    return 0;
}

static void hunt_free(void *data)
{
    struct hunt *hunt = data;
    result_free(hunt->found);
    g_free(hunt);
}

static void examine_row(struct hunt *hunt, const struct note_row *row, const GArray *columns, guint position)
{
    if (position < hunt->low || position >= hunt->high ||
        g_strcmp0(row->definition, fields_get(hunt->head->hashes, HASH_DEFINITION)) ||
        g_strcmp0(row->outside, fields_get(hunt->head->hashes, HASH_OUTSIDE)))
        return;
    g_autoptr(result) stored = note_decode_row(row, columns, NULL);
    if (stored && result_was_counted(stored)) {
        result_free(hunt->found);
        hunt->found = g_steal_pointer(&stored);
        hunt->high = position;
    }
}

static void examine_entry(struct round *round, struct note_entry *entry, guint position)
{
    g_autoptr(GArray) columns = note_columns(entry);
    for (struct note_row row; columns && note_next_row(entry, &row);)
        for (struct hunt *hunt = g_hash_table_lookup(round->by_identity, row.identity); hunt; hunt = hunt->next)
            examine_row(hunt, &row, columns, position);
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
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    array_foreach (const struct hunt *hunt, round->hunts) {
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
    array_foreach (struct hunt *hunt, round->hunts) {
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
    array_foreach (struct hunt *hunt, round->hunts) {
        if (!hunt->found && !hunt->metric)
            continue;
        const char *commit = hunt->found ? round->timeline->commits->pdata[hunt->high] : NULL;
        struct drift_origin *origin = g_new(struct drift_origin, 1);
        *origin = (struct drift_origin){g_steal_pointer(&hunt->found), commit};
        g_hash_table_insert(origins, drift_key(hunt->head, hunt->metric), origin);
    }
    return origins;
}

static struct hunt *add_hunt(GPtrArray *hunts, struct hunt hunt)
{
    g_ptr_array_add(hunts, g_memdup2(&hunt, sizeof hunt));
    return hunts->pdata[hunts->len - 1];
}

/* One for the row, and one for each count that a later trailer named. Returns the first of that chain. */
static struct hunt *add_hunts(GPtrArray *hunts, const struct timeline *timeline, const struct result *row)
{
    guint common = last_accepted(timeline, row, NULL), end = timeline->commits->len;
    struct hunt *first = add_hunt(hunts, (struct hunt){.head = row, .low = common, .high = end});
    array_foreach (struct count *count, row->counts) {
        const char *metric = count->name;
        guint own = last_accepted(timeline, row, metric);
        if (own > common)
            first =
                add_hunt(hunts, (struct hunt){.head = row, .metric = metric, .next = first, .low = own, .high = end});
    }
    return first;
}

GHashTable *drift_origins(const struct notes *notes, const struct timeline *timeline, const struct results *head,
                          GTree *build, GError **error)
{
    guint end = timeline->commits->len;
    g_autoptr(GPtrArray) hunts = g_ptr_array_new_with_free_func(hunt_free);
    g_autoptr(GHashTable) by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < head->rows->len; i++)
        g_hash_table_insert(by_identity, note_identity(head->rows->pdata[i]),
                            add_hunts(hunts, timeline, head->rows->pdata[i]));
    g_autofree char *fingerprint_digest = note_digest(head->fingerprint), *build_digest = note_digest(build);
    struct round round = {timeline, fingerprint_digest, build_digest, hunts, by_identity, NULL};
    guint stride = 1;
    while (end / stride > FIRST_PROBES)
        stride *= NARROWING;
    for (; stride; stride /= NARROWING)
        if (!narrow(notes, &round, stride, error))
            return NULL;
    return collect_origins(&round);
}

static gboolean has_row(void *key G_GNUC_UNUSED, void *origin, void *data G_GNUC_UNUSED)
{
    return ((struct drift_origin *)origin)->row != NULL;
}

bool drift_is_known(GHashTable *origins)
{
    return origins && g_hash_table_find(origins, has_row, NULL);
}
