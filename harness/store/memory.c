#include "harness/store/memory.h"

#include "harness/store/checksum.h"
#include "harness/store/local.h"
#include "harness/store/store.h"

#define SEARCHED_ANCESTORS "--max-count=200"
#define NOTES_PER_COMMIT 3

/* Each that does not hold costs a little time. */
#define MOST_CANDIDATES 12

/* A repository. Its store is NULL if it has no notes that can be read. */
struct origin {
    struct repository *repository;
    struct store *store;
};

struct wish {
    char *root, *commit;
};

struct candidate {
    const struct store *store;
    const struct results *entry;
    guint index;
};

struct state {
    GMutex lock;
    void (*wait)(void *data);
    void *wait_data;
    GQueue wishes;          /* struct wish: those not read yet, the latest first */
    GHashTable *origins;    /* by root */
    GHashTable *read;       /* the commits whose notes are among the entries */
    GPtrArray *entries;     /* struct results */
    GHashTable *candidates; /* from a key to an array of them, the likeliest first */
};

struct whole_memory {
    struct memory memory;
    struct state *state;
};

static struct state *state_of(const struct memory *memory)
{
    return ((const struct whole_memory *)memory)->state;
}

static void origin_free(void *data)
{
    struct origin *origin = data;
    store_free(origin->store);
    repository_free(origin->repository);
    g_free(origin);
}

static void wish_free(void *data)
{
    struct wish *wish = data;
    g_free(wish->root);
    g_free(wish->commit);
    g_free(wish);
}

static const struct store *store_at(struct state *state, const char *root)
{
    struct origin *origin = g_hash_table_lookup(state->origins, root);
    if (origin)
        return origin->store;
    g_autofree char *git = g_build_filename(root, ".git", NULL);
    origin = g_new0(struct origin, 1);
    origin->repository = g_file_test(git, G_FILE_TEST_EXISTS) ? repository_open(root, NULL) : NULL;
    origin->store = origin->repository ? store_open(origin->repository, NULL) : NULL;
    if (origin->store && store_is_empty(origin->store))
        g_clear_pointer(&origin->store, store_free);
    g_hash_table_insert(state->origins, g_strdup(root), origin);
    return origin->store;
}

static void add_candidates(struct state *state, const struct store *store, const struct results *entry)
{
    for (guint i = 0; i < entry->rows->len; i++) {
        const char *key = fields_get(((struct result *)entry->rows->pdata[i])->hashes, HASH_KEY);
        if (!key)
            continue;
        if (!g_hash_table_contains(state->candidates, key))
            g_hash_table_insert(state->candidates, (char *)key, g_array_new(FALSE, FALSE, sizeof(struct candidate)));
        struct candidate candidate = {store, entry, i};
        g_array_prepend_val(g_hash_table_lookup(state->candidates, key), candidate);
    }
}

static void read_notes(struct state *state, const struct wish *wish)
{
    const struct store *store = store_at(state, wish->root);
    if (!store)
        return;
    g_autoptr(GPtrArray) line =
        output_to_records(repository_git(store->repository, NULL, "rev-list", "--first-parent", SEARCHED_ANCESTORS,
                                         wish->commit ? wish->commit : "HEAD", "--"),
                          '\n');
    g_autoptr(GPtrArray) stored = g_ptr_array_new();
    array_foreach (char *commit, line)
        if (stored->len < NOTES_PER_COMMIT && store_has(store, commit))
            g_ptr_array_add(stored, commit);
    for (guint i = stored->len; i--;) {
        if (!g_hash_table_add(state->read, g_strdup(stored->pdata[i])))
            continue;
        GPtrArray *entries = store_read(store, stored->pdata[i], NULL, NULL);
        array_foreach (const struct results *entry, entries)
            add_candidates(state, store, entry);
        if (entries)
            g_ptr_array_extend_and_steal(state->entries, entries);
    }
}

static gboolean has_same_manifest(const void *one, const void *other)
{
    const struct result *first = ((const GPtrArray *)one)->pdata[0], *second = ((const GPtrArray *)other)->pdata[0];
    return !g_strcmp0(fields_get(first->hashes, HASH_INSIDE), fields_get(second->hashes, HASH_INSIDE)) &&
           !g_strcmp0(fields_get(first->hashes, HASH_OUTSIDE), fields_get(second->hashes, HASH_OUTSIDE));
}

/* An array of rows for each sound candidate. The rows stay the memory's, and nothing changes them after this. */
static GPtrArray *stored_under(struct state *state, const char *key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&state->lock);
    if (state->wait)
        state->wait(state->wait_data);
    state->wait = NULL;
    for (struct wish *wish; (wish = g_queue_pop_tail(&state->wishes)); wish_free(wish))
        read_notes(state, wish);

    GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    const GArray *candidates = g_hash_table_lookup(state->candidates, key);
    for (guint i = 0; candidates && i < candidates->len && found->len < MOST_CANDIDATES; i++) {
        const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        const struct result *whole = candidate->entry->rows->pdata[candidate->index];
        g_autoptr(GPtrArray) rows = checksum_verify(candidate->entry, candidate->index);
        if (!rows || g_ptr_array_find_with_equal_func(found, rows, has_same_manifest, NULL))
            continue;
        if (!whole->manifest)
            store_attach_manifests(candidate->store, candidate->entry);
        if (whole->manifest && !whole->manifest->is_partial)
            g_ptr_array_add(found, g_steal_pointer(&rows));
    }
    return found;
}

static GPtrArray *recall(const struct memory *memory, const char *key, manifest_test *holds, void *data)
{
    g_autoptr(GPtrArray) stored = stored_under(state_of(memory), key);
    array_foreach (GPtrArray *rows, stored)
        if (holds(((struct result *)rows->pdata[0])->manifest, data))
            return g_ptr_array_ref(rows);
    return local_memory.recall(&local_memory, key, holds, data);
}

const struct memory *memory_new(void)
{
    struct state *state = g_new(struct state, 1);
    *state = (struct state){
        .origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, origin_free),
        .read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .entries = g_ptr_array_new_with_free_func((GDestroyNotify)results_free),
        .candidates = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref),
    };
    g_mutex_init(&state->lock);
    /* All but recalling rows is the cache's alone: only record and sweep write notes. */
    struct whole_memory whole = {local_memory, state};
    whole.memory.recall = recall;
    return g_memdup2(&whole, sizeof whole);
}

void memory_free(const struct memory *memory)
{
    if (!memory)
        return;
    struct state *state = state_of(memory);
    g_queue_clear_full(&state->wishes, wish_free);
    g_hash_table_unref(state->candidates);
    g_ptr_array_unref(state->entries);
    g_hash_table_unref(state->read);
    g_hash_table_unref(state->origins);
    g_mutex_clear(&state->lock);
    g_free(state);
    g_free((void *)memory);
}

void memory_consider(const struct memory *memory, const char *root, const char *commit)
{
    if (!memory)
        return;
    struct wish wish = {g_strdup(root), g_strdup(commit)};
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&state_of(memory)->lock);
    g_queue_push_head(&state_of(memory)->wishes, g_memdup2(&wish, sizeof wish));
}

void memory_await(const struct memory *memory, void (*wait)(void *data), void *data)
{
    if (!memory)
        return;
    state_of(memory)->wait = wait;
    state_of(memory)->wait_data = data;
}
