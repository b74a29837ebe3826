/* Finds the oldest row of a kind, by reading ever closer notes in ever narrower ranges, and the rows that follow it. */
#include "compare/verdict/row.h"
#include "harness/store/notes.h"
#include "parsers/notes/details.h"
#include "parsers/notes/write.h"

#define FIRST_PROBES 64
#define NARROWING 16

struct probing {
    const struct store *store;
    const GPtrArray *commits, *searches;
    char *fingerprint;
    GHashTable *builds;                   /* from that of each search to its note_digest() */
    GHashTable *by_identity;              /* from note_identity() to an array of that row's searches */
    GArray *positions;                    /* guint: those being read */
    const struct note_listener *listener; /* NULL while the oldest is sought */
};

static struct probing probing_start(const struct store *store, const GPtrArray *commits, GTree *fingerprint,
                                    const GPtrArray *searches)
{
    GHashTable *by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    GHashTable *builds = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    array_foreach (struct search *search, searches) {
        if (!g_hash_table_contains(builds, search->build))
            g_hash_table_insert(builds, search->build, note_digest(search->build));
        g_autofree char *identity = note_identity(search->like);
        if (!g_hash_table_contains(by_identity, identity))
            g_hash_table_insert(by_identity, g_strdup(identity), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_identity, identity), search);
    }
    return (struct probing){store,
                            commits,
                            searches,
                            note_digest(fingerprint),
                            builds,
                            by_identity,
                            .positions = g_array_new(FALSE, FALSE, sizeof(guint))};
}

static void probing_clear(struct probing *probing)
{
    g_free(probing->fingerprint);
    g_hash_table_unref(probing->builds);
    g_hash_table_unref(probing->by_identity);
    g_array_unref(probing->positions);
}
DEFINE_AUTO(probing)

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
        result_rescale(stored, search->like->per);
        result_free(search->found);
        search->found = g_steal_pointer(&stored);
        search->high = position;
    }
}

static void tell_count(const struct note_listener *listener, struct search *search, const struct note_row *row,
                       const GArray *columns, guint position)
{
    g_autofree double *numbers = g_new(double, columns->len);
    if (!note_numbers(row, numbers, columns->len))
        return;
    for (guint i = 0; i < columns->len; i++) {
        const struct note_column *column = &g_array_index(columns, struct note_column, i);
        if (!column->machine && g_str_equal(column->metric, search->metric) && !isnan(numbers[i]))
            listener->count(search, position, numbers[i] * details_scale(row, search->like, search->metric),
                            listener->data);
    }
}

static void tell_remarks(const struct note_listener *listener, const char *text, guint position)
{
    for (const char *end; *text; text = end + (*end != 0)) {
        end = strchrnul(text, '\n');
        if (strchr("{[\n", *text) || g_str_has_prefix(text, NOTE_MARK))
            continue;
        g_autofree char *line = g_strndup(text, end - text);
        listener->remark(position, line, listener->data);
    }
}

static void examine_note(unsigned index, char *text, void *data)
{
    const struct probing *probing = data;
    guint position = g_array_index(probing->positions, guint, index);
    if (probing->listener)
        tell_remarks(probing->listener, text, position);
    for (struct note_entry entry; note_next_entry(&text, probing->commits->pdata[position], &entry);) {
        bool alike = entry.state == ENTRY_SOUND && g_str_equal(entry.fingerprint, probing->fingerprint);
        g_autoptr(GArray) columns = alike ? note_columns(&entry) : NULL;
        for (struct note_row row; columns && note_next_row(&entry, &row);) {
            const GPtrArray *searches = g_hash_table_lookup(probing->by_identity, row.identity);
            array_foreach (struct search *search, searches) {
                if (position < search->low || position >= search->high || !is_alike(probing, search, &entry, &row))
                    continue;
                if (probing->listener)
                    tell_count(probing->listener, search, &row, columns, position);
                else
                    take_row(search, &row, columns, position);
            }
        }
    }
}

/* Reads the start of each search's range, and every @stride-th note in it. */
static bool read_ranges(struct probing *probing, guint stride, GError **error)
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
    return notes_scan(probing->store->notes, commits, examine_note, probing, error);
}

/* Leaves only the last gap of each range open. */
static bool narrow(struct probing *probing, guint stride, GError **error)
{
    if (!read_ranges(probing, stride, error))
        return false;
    array_foreach (struct search *search, probing->searches)
        if (search->low < search->high)
            search->low = MAX(search->low, (search->high - 1) / stride * stride) + 1;
    return true;
}

bool store_find_oldest(const struct store *store, const GPtrArray *commits, GTree *fingerprint,
                       const GPtrArray *searches, GError **error)
{
    g_auto(probing) probing = probing_start(store, commits, fingerprint, searches);
    guint stride = 1;
    while (commits->len / stride > FIRST_PROBES)
        stride *= NARROWING;
    for (; stride; stride /= NARROWING)
        if (!narrow(&probing, stride, error))
            return false;
    return true;
}

bool store_follow(const struct store *store, const GPtrArray *commits, GTree *fingerprint, const GPtrArray *searches,
                  const struct note_listener *listener, GError **error)
{
    g_auto(probing) probing = probing_start(store, commits, fingerprint, searches);
    probing.listener = listener;
    return read_ranges(&probing, 1, error);
}
