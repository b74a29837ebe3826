/* Finds the oldest row of a kind by reading ever closer notes, in ever narrower ranges. */
#include "compare/verdict/row.h"
#include "harness/store/notes.h"
#include "parsers/notes/scan.h"
#include "parsers/notes/write.h"

#define FIRST_PROBES 64
#define NARROWING 16

struct probing {
    const struct store *store;
    const GPtrArray *commits, *searches;
    const char *fingerprint;
    GHashTable *builds;      /* from that of each search to its note_digest() */
    GHashTable *by_identity; /* from note_identity() to an array of that row's searches */
    GArray *positions;       /* guint: those being read */
};

static bool is_alike(const struct probing *probing, const struct search *search, const struct note_entry *entry,
                     const struct note_row *row)
{
    GTree *hashes = search->like->hashes;
    const char *outside = g_str_equal(row->outside, NOTE_NOTHING) ? NULL : row->outside;
    return g_str_equal(entry->build, g_hash_table_lookup(probing->builds, search->build)) &&
           !g_strcmp0(row->definition, fields_get(hashes, HASH_DEFINITION)) &&
           store_outsides_agree(probing->store, outside, fields_get(hashes, HASH_OUTSIDE), search->outside);
}

static void take_row(struct search *search, const struct note_row *row, const GArray *columns, guint position)
{
    g_autoptr(result) stored = note_decode_row(row, columns, NULL);
    if (stored && result_was_counted(stored)) {
        result_free(search->found);
        search->found = g_steal_pointer(&stored);
        search->high = position;
    }
}

static void examine_note(unsigned index, char *text, void *data)
{
    const struct probing *probing = data;
    guint position = g_array_index(probing->positions, guint, index);
    for (struct note_entry entry; note_next_entry(&text, probing->commits->pdata[position], &entry);) {
        bool alike = entry.state == ENTRY_SOUND && g_str_equal(entry.fingerprint, probing->fingerprint);
        g_autoptr(GArray) columns = alike ? note_columns(&entry) : NULL;
        for (struct note_row row; columns && note_next_row(&entry, &row);) {
            const GPtrArray *searches = g_hash_table_lookup(probing->by_identity, row.identity);
            array_foreach (struct search *search, searches)
                if (position >= search->low && position < search->high && is_alike(probing, search, &entry, &row))
                    take_row(search, &row, columns, position);
        }
    }
}

/* Reads the start of each search's range and every @stride-th note in it, and leaves only the last gap open. */
static bool narrow(const struct notes *notes, struct probing *probing, guint stride, GError **error)
{
    g_autofree bool *wanted = g_new0(bool, probing->commits->len + 1);
    array_foreach (const struct search *search, probing->searches)
        for (guint position = search->low; position < search->high; position += stride - position % stride)
            wanted[position] = true;
    g_autoptr(GPtrArray) commits = g_ptr_array_new();
    g_array_set_size(probing->positions, 0);
    for (guint position = 0; position < probing->commits->len; position++) {
        if (wanted[position]) {
            g_array_append_val(probing->positions, position);
            g_ptr_array_add(commits, probing->commits->pdata[position]);
        }
    }
    if (!notes_scan(notes, commits, examine_note, probing, error))
        return false;
    array_foreach (struct search *search, probing->searches)
        if (search->low < search->high)
            search->low = MAX(search->low, (search->high - 1) / stride * stride) + 1;
    return true;
}

bool store_find_oldest(const struct store *store, const GPtrArray *commits, GTree *fingerprint,
                       const GPtrArray *searches, GError **error)
{
    g_autoptr(GHashTable) by_identity =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) builds = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    array_foreach (struct search *search, searches) {
        if (!g_hash_table_contains(builds, search->build))
            g_hash_table_insert(builds, search->build, note_digest(search->build));
        g_autofree char *identity = note_identity(search->like);
        if (!g_hash_table_contains(by_identity, identity))
            g_hash_table_insert(by_identity, g_strdup(identity), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_identity, identity), search);
    }
    g_autofree char *fingerprint_digest = note_digest(fingerprint);
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    struct probing probing = {store, commits, searches, fingerprint_digest, builds, by_identity, positions};
    guint stride = 1;
    while (commits->len / stride > FIRST_PROBES)
        stride *= NARROWING;
    for (; stride; stride /= NARROWING)
        if (!narrow(store->notes, &probing, stride, error))
            return false;
    return true;
}
