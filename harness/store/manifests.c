#include "harness/store/manifests.h"

#include "harness/process/scratch.h"

#include <string.h>

#define LOCAL_FOLDER PACKAGE "-manifests"

/* A long history may have a part for each commit, and an interpreter's takes 100 kB. */
#define MOST_PARTS_HELD 512

static char *key_of(const char *id)
{
    return g_strdup_printf(MANIFESTS_FOLDER "%.2s/%s", id, id + 2);
}

static char *id_of(const char *key)
{
    g_auto(GStrv) pieces = g_strsplit(key + strlen(MANIFESTS_FOLDER), "/", -1);
    return g_strjoinv("", pieces);
}

static char *local_path(const struct repository *repository, const char *id)
{
    return g_build_filename(repository->common_folder, LOCAL_FOLDER, id, NULL);
}

static bool write_file(const char *path, const char *text, GFileSetContentsFlags flags, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) problem = NULL;
    g_mkdir_with_parents(folder, 0777);
    return g_file_set_contents_full(path, text, -1, flags, 0666, &problem) ||
           fail(error, ERROR_MEASUREMENT, "%s", problem->message);
}

GTree *manifests_write(const struct repository *repository, const struct parts *parts, GError **error)
{
    fields_foreach (node, parts->local) {
        g_autofree char *path = local_path(repository, field_key(node));
        if (!write_file(path, field_value(node), G_FILE_SET_CONTENTS_CONSISTENT, error))
            return NULL;
    }
    if (!g_tree_nnodes(parts->shared))
        return fields_new();

    g_autoptr(scratch) scratch = scratch_new(false, error);
    if (!scratch)
        return NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    fields_foreach (node, parts->shared) {
        g_autofree char *path = g_build_filename(scratch->path, field_key(node), NULL);
        if (!write_file(path, field_value(node), G_FILE_SET_CONTENTS_NONE, error))
            return NULL;
        g_string_append_printf(names, "%s\n", field_key(node));
    }
    struct git_call call = {.directory = scratch->path,
                            .arguments = WORDS("hash-object", "-w", "--no-filters", "--stdin-paths"),
                            .input = names};
    g_autoptr(GPtrArray) written = output_to_records(repository_call(repository, call, error), '\n');
    if (!written)
        return NULL;
    GTree *blobs = fields_new();
    GTreeNode *node = g_tree_node_first(parts->shared);
    for (guint i = 0; node && i < written->len; i++, node = g_tree_node_next(node))
        g_tree_insert(blobs, key_of(field_key(node)), g_strdup(written->pdata[i]));
    return blobs;
}

bool manifest_blob_is_sound(const struct repository *repository, const char *key, const char *blob)
{
    g_autoptr(GString) text = repository_git(repository, NULL, "cat-file", "blob", blob);
    g_autofree char *id = id_of(key);
    g_autoptr(GTree) part = text ? part_read(id, text->str) : NULL;
    return part;
}

static void part_unref(void *part)
{
    if (part)
        g_tree_unref(part);
}

GHashTable *manifests_cache_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, part_unref);
}

struct loading {
    GHashTable *parts;
    GPtrArray *keys;
};

static void take_part(unsigned index, char *text, void *data)
{
    const struct loading *loading = data;
    char *id = id_of(loading->keys->pdata[index]);
    g_hash_table_replace(loading->parts, id, part_read(id, text));
}

/* Afterwards store.parts has those of @ids that the notes have. */
static void load(const struct store *store, const GPtrArray *ids)
{
    if (g_hash_table_size(store->parts) > MOST_PARTS_HELD)
        g_hash_table_remove_all(store->parts);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    array_foreach (const char *id, ids) {
        if (part_id_is_valid(id) && !g_hash_table_contains(store->parts, id)) {
            g_hash_table_insert(store->parts, g_strdup(id), NULL);
            g_ptr_array_add(keys, key_of(id));
        }
    }
    notes_scan(store->notes, keys, take_part, &(struct loading){store->parts, keys}, NULL);
}

static GTree *loaded(const struct store *store, const char *id)
{
    return id ? g_hash_table_lookup(store->parts, id) : NULL;
}

void store_attach_manifests(const struct store *store, const struct results *entry)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    array_foreach (const struct result *row, entry->rows) {
        g_ptr_array_add(ids, (char *)fields_get(row->hashes, HASH_OUTSIDE));
        g_ptr_array_add(ids, (char *)fields_get(row->hashes, HASH_INSIDE));
    }
    load(store, ids);
    array_foreach (struct result *row, entry->rows) {
        GTree *outside = loaded(store, fields_get(row->hashes, HASH_OUTSIDE));
        if (outside && !row->region && !row->manifest)
            row->manifest = manifest_of_parts(loaded(store, fields_get(row->hashes, HASH_INSIDE)), outside);
    }
}

static GTree *outside_part(const struct store *store, const char *id)
{
    if (!part_id_is_valid(id))
        return NULL;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_ptr_array_add(ids, (char *)id);
    load(store, ids);
    if (loaded(store, id))
        return g_tree_ref(loaded(store, id));
    g_autofree char *path = local_path(store->repository, id), *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? part_read(id, text) : NULL;
}

bool store_outsides_agree(const struct store *store, const char *id, const char *other_id, GTree *other_part)
{
    if (!g_strcmp0(id, other_id))
        return true;
    g_autofree char *pair = g_strconcat(id ? id : "", " ", other_id, NULL);
    void *known;
    if (g_hash_table_lookup_extended(store->agreements, pair, NULL, &known))
        return known;
    g_autoptr(GTree) one = outside_part(store, id);
    g_autoptr(GTree) other = other_part ? g_tree_ref(other_part) : outside_part(store, other_id);
    bool agree = one && other && !manifest_contradiction(one, other);
    g_hash_table_insert(store->agreements, g_steal_pointer(&pair), GINT_TO_POINTER(agree));
    return agree;
}
