#include "harness/store/store.h"

#include "compare/history/collector.h"
#include "harness/store/checksum.h"
#include "harness/store/manifests.h"
#include "parsers/model/json_values.h"
#include "parsers/notes/scan.h"
#include "parsers/notes/write.h"

struct scan {
    const GPtrArray *commits;
    void (*visit)(const struct results *results, void *data);
    void *data;
    char **damage;
};

struct store *store_open(const struct repository *repository, GError **error)
{
    struct notes *notes = notes_open(repository, error);
    if (!notes)
        return NULL;
    struct store store = {repository, notes, manifests_cache_new(),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return g_memdup2(&store, sizeof store);
}

void store_free(struct store *store)
{
    if (!store)
        return;
    notes_free(store->notes);
    g_hash_table_unref(store->parts);
    g_hash_table_unref(store->agreements);
    g_free(store);
}

bool store_is_empty(const struct store *store)
{
    return !store->notes->tip;
}

bool store_has(const struct store *store, const char *commit)
{
    return notes_blob(store->notes, commit);
}

/* Without a visitor, the data is an array that takes the entries. */
static void decode_note(unsigned position, char *text, void *data)
{
    const struct scan *scan = data;
    for (struct note_entry entry; note_next_entry(&text, scan->commits->pdata[position], &entry);) {
        if (entry.state == ENTRY_LATER_LAYOUT)
            continue;
        g_autoptr(GError) error = NULL;
        g_autoptr(results) results = note_decode_entry(&entry, &error);
        if (results && scan->visit)
            scan->visit(results, scan->data);
        else if (results)
            g_ptr_array_add(scan->data, g_steal_pointer(&results));
        else if (scan->damage && !*scan->damage)
            *scan->damage = g_strdup(error->message);
    }
}

GPtrArray *store_read(const struct store *store, const char *commit, char **damage, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    g_autoptr(GPtrArray) commits = g_ptr_array_new();
    g_ptr_array_add(commits, (char *)commit);
    bool read = notes_scan(store->notes, commits, decode_note, &(struct scan){commits, NULL, entries, damage}, error);
    /* A damaged entry stays for good, and is of no concern once the commit has been recorded again. */
    if (damage && entries->len)
        g_clear_pointer(damage, g_free);
    return read ? g_steal_pointer(&entries) : NULL;
}

bool store_each(const struct store *store, const GPtrArray *commits,
                void (*visit)(const struct results *results, void *data), void *data, GError **error)
{
    return notes_scan(store->notes, commits, decode_note, &(struct scan){commits, visit, data, NULL}, error);
}

static void failure_clear(void *data)
{
    struct failure *failure = data;
    g_free(failure->name);
    g_free(failure->variant);
}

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
    array_foreach (char *key, failed) {
        g_autoptr(json_t) identity = g_hash_table_add(measured, key) ? json_loads(key, 0, NULL) : NULL;
        const char *name, *variant = NULL;
        if (json_unpack(identity, "{ss s?s}", "name", &name, "variant", &variant))
            continue;
        struct failure failure = {position, g_strdup(name), g_strdup(variant)};
        g_array_append_val(scan->data, failure);
    }
}

GArray *store_failures(const struct store *store, const GPtrArray *commits, GError **error)
{
    g_autoptr(GArray) failures = g_array_new(FALSE, FALSE, sizeof(struct failure));
    g_array_set_clear_func(failures, failure_clear);
    struct scan scan = {.commits = commits, .data = failures};
    return notes_scan(store->notes, commits, find_failures, &scan, error) ? g_steal_pointer(&failures) : NULL;
}

static void collect(unsigned age, char *text, void *data)
{
    const struct scan *scan = data;
    collector_add_note(scan->data, scan->commits->len - 1 - age, text);
}

static bool outsides_agree(const char *id, const char *other_id, const void *store)
{
    return store_outsides_agree(store, id, other_id, NULL);
}

bool store_collect(const struct store *store, const GPtrArray *commits, struct collector *collector, GError **error)
{
    g_autoptr(GPtrArray) newest_first = g_ptr_array_sized_new(commits->len);
    for (guint i = commits->len; i--;)
        g_ptr_array_add(newest_first, commits->pdata[i]);
    collector_use_manifests(collector, outsides_agree, store);
    struct scan scan = {.commits = commits, .data = collector};
    return notes_scan(store->notes, newest_first, collect, &scan, error);
}

static void string_free(void *string)
{
    g_string_free(string, TRUE);
}

struct additions {
    GHashTable *notes; /* from a commit to its new entries */
    GTree *manifests;  /* see manifests_write() */
};

static bool add_all(struct notes_edit *edit, const void *data, GError **error)
{
    const struct additions *additions = data;
    fields_foreach (node, additions->manifests)
        if (g_strcmp0(notes_blob(edit->before, field_key(node)), field_value(node)) != 0)
            notes_edit_set(edit, field_key(node), field_value(node));
    GHashTableIter iterator;
    void *commit, *addition;
    g_hash_table_iter_init(&iterator, additions->notes);
    while (g_hash_table_iter_next(&iterator, &commit, &addition))
        if (!notes_edit_merge(edit, commit, notes_blob(edit->before, commit), addition, error))
            return false;
    return true;
}

bool store_add(const struct repository *repository, const GPtrArray *list, GError **error)
{
    g_autoptr(GHashTable) notes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, string_free);
    g_auto(parts) parts = PARTS_EMPTY;
    array_foreach (const struct results *results, list) {
        if (!results->commit || results->dirty)
            return fail(error, ERROR_INPUT, "only the results of a commit, without changes to it, can be stored");
        if (!g_hash_table_contains(notes, results->commit))
            g_hash_table_insert(notes, results->commit, g_string_new(NULL));
        g_autoptr(results) entry = results_copy(results);
        checksums_add(entry);
        parts_gather(&parts, entry);
        note_append_entry(g_hash_table_lookup(notes, results->commit), entry);
    }
    g_autoptr(GTree) manifests = manifests_write(repository, &parts, error);
    return manifests && notes_edit(repository, add_all, &(struct additions){notes, manifests}, error);
}
