#include "harness/simulate/sealed_files.h"

#include <fts.h>
#include <string.h>

#define MIRROR SEAL_FOLDER "/files"

char *sealed_files_copy_of(const struct stage *stage, const char *shown)
{
    return g_build_filename(stage->private, MIRROR, shown, NULL);
}

bool sealed_files_reset(struct stage *stage, GError **error)
{
    g_autofree char *seal = g_build_filename(stage->private, SEAL_FOLDER, NULL);
    folder_remove(seal);
    GHashTableIter iterator;
    void *shown, *content;
    for (g_hash_table_iter_init(&iterator, stage->bytecode); g_hash_table_iter_next(&iterator, &shown, &content);) {
        g_autofree char *path = sealed_files_copy_of(stage, shown), *folder = g_path_get_dirname(path);
        g_mkdir_with_parents(folder, 0755);
        if (!g_file_set_contents_full(path, g_bytes_get_data(content, NULL), g_bytes_get_size(content),
                                      G_FILE_SET_CONTENTS_NONE, 0644, error))
            return false;
    }
    return true;
}

bool sealed_files_exist(const struct stage *stage)
{
    g_autofree char *root = sealed_files_copy_of(stage, "/");
    g_autoptr(GDir) folder = g_dir_open(root, 0, NULL);
    return folder && g_dir_read_name(folder);
}

/* Bytecode of sources that the run itself wrote is a part of its work. */
static bool is_bytecode_of_real_source(const struct stage *stage, const char *shown)
{
    const char *prefix = g_environ_getenv(stage->environment, "PYTHONPYCACHEPREFIX");
    g_autofree char *folder = g_path_get_dirname(shown), *name = g_path_get_basename(shown);
    bool beside_source = g_str_has_suffix(folder, "/__pycache__");
    if (!beside_source && !(prefix && *prefix && g_str_has_prefix(folder, prefix) && g_str_has_suffix(name, ".pyc")))
        return false;
    g_autofree char *sources = beside_source ? g_path_get_dirname(folder) : g_strdup(folder + strlen(prefix));
    g_autofree char *source = g_strdup_printf("%s/%.*s.py", sources, (int)strcspn(name, "."), name);
    g_autofree char *real = stage_real_path(stage, source);
    return g_file_test(real, G_FILE_TEST_IS_REGULAR);
}

bool sealed_files_keep_bytecode(struct stage *stage)
{
    g_autofree char *root = g_build_filename(stage->private, MIRROR, NULL);
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        const char *shown = entry->fts_path + strlen(root);
        char *content;
        gsize size;
        if (entry->fts_info == FTS_F && is_bytecode_of_real_source(stage, shown) &&
            g_file_get_contents(entry->fts_path, &content, &size, NULL))
            g_hash_table_insert(stage->bytecode, g_strdup(shown), g_bytes_new_take(content, size));
    }
    g_clear_pointer(&walk, fts_close);
    return g_hash_table_size(stage->bytecode);
}

char *sealed_files_find(const struct stage *stage, const char *path)
{
    const struct checkout *checkout = stage->conditions->checkout;
    g_autofree char *real = stage_real_path(stage, path);
    /* The mirror goes by canonical paths, and the way there may be through a link. */
    g_autofree char *folder = g_path_get_dirname(real), *name = g_path_get_basename(real);
    g_autofree char *canonical = realpath(folder, NULL);
    g_autofree char *plain = canonical ? g_build_filename(canonical, name, NULL) : g_canonicalize_filename(real, "/");
    const char *rest;
    g_autofree char *shown = checkout_locate(checkout, plain, &rest) == PLACE_OWN
                                 ? g_strconcat(checkout->shown, rest, NULL)
                                 : g_steal_pointer(&plain);
    g_autofree char *private = sealed_files_copy_of(stage, shown);
    return g_file_test(private, G_FILE_TEST_EXISTS) ? g_steal_pointer(&private) : g_steal_pointer(&real);
}
