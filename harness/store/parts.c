#include "harness/store/parts.h"

#include "parsers/model/digest.h"

#include <string.h>

#define SHARED_KEY "manifests"
#define LOCAL_KEY "local_manifests"

void parts_clear(struct parts *parts)
{
    g_tree_unref(parts->shared);
    g_tree_unref(parts->local);
}

static void add_part(GTree *texts, const char *id, GTree *part)
{
    if (part_id_is_valid(id) && !fields_get(texts, id))
        g_tree_insert(texts, g_strdup(id), manifest_part_to_text(part));
}

void parts_gather(struct parts *parts, const struct results *results)
{
    array_foreach (const struct result *row, results->rows) {
        const struct manifest *manifest = row->manifest;
        if (!manifest || row->status != STATUS_OK)
            continue;
        add_part(manifest->is_local ? parts->local : parts->shared, fields_get(row->hashes, HASH_OUTSIDE),
                 manifest->outside);
        if (!manifest->is_local && !manifest->is_partial && fields_get(row->hashes, HASH_KEY))
            add_part(parts->shared, fields_get(row->hashes, HASH_INSIDE), manifest->inside);
    }
}

void parts_to_json(const struct parts *parts, json_t *root)
{
    json_put(root, SHARED_KEY, json_from_fields(parts->shared));
    json_put(root, LOCAL_KEY, json_from_fields(parts->local));
}

static GTree *part_in(json_t *root, const char *key, const char *id)
{
    return id ? part_read(id, json_string_value(json_object_get(json_object_get(root, key), id))) : NULL;
}

void parts_attach(json_t *root, struct results *results)
{
    array_foreach (struct result *row, results->rows) {
        const char *outside_id = row->region ? NULL : fields_get(row->hashes, HASH_OUTSIDE);
        g_autoptr(GTree) local = part_in(root, LOCAL_KEY, outside_id);
        g_autoptr(GTree) outside = local ? g_tree_ref(local) : part_in(root, SHARED_KEY, outside_id);
        if (!outside)
            continue;
        g_autoptr(GTree) inside = part_in(root, SHARED_KEY, fields_get(row->hashes, HASH_INSIDE));
        row->manifest = manifest_of_parts(inside, outside);
        row->manifest->is_local = local;
    }
}

bool part_id_is_valid(const char *id)
{
    return id && strspn(id, "0123456789abcdef") == STRONG_DIGEST_DIGITS && !id[STRONG_DIGEST_DIGITS];
}

GTree *part_read(const char *id, const char *text)
{
    g_autofree char *digest = text ? strong_digest_of(text, strlen(text)) : NULL;
    g_autoptr(GTree) part = fields_new();
    return digest && !g_strcmp0(digest, id) && manifest_part_read(part, text) ? g_steal_pointer(&part) : NULL;
}

struct manifest *manifest_of_parts(GTree *inside, GTree *outside)
{
    struct manifest *manifest = manifest_new();
    g_tree_unref(manifest->outside);
    manifest->outside = g_tree_ref(outside);
    manifest->is_partial = !inside;
    if (inside) {
        g_tree_unref(manifest->inside);
        manifest->inside = g_tree_ref(inside);
    }
    return manifest;
}
