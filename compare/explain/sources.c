#include "compare/explain/sources.h"

#include <stdlib.h>
#include <string.h>

#define INDEXED_FILE_LIMIT 200000

/* Where package managers put other people's code. So are folders whose names start with a dot. */
static const char *const package_folders[] = {"node_modules", "site-packages", "dist-packages", "_deps", NULL};

struct sources {
    struct source_root roots[OLD_AND_NEW];
    GHashTable *by_name;
    GHashTable *by_file[OLD_AND_NEW];
    GHashTable *indexes[OLD_AND_NEW]; /* from a base name to the checkout's files of that name; made on demand */
};

struct sources *sources_new(const struct source_root roots[OLD_AND_NEW])
{
    struct sources *sources = g_new0(struct sources, 1);
    sources->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)source_file_free);
    for (int side = OLD; side <= NEW; side++) {
        sources->roots[side] = roots[side];
        sources->by_file[side] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    return sources;
}

void sources_free(struct sources *sources)
{
    for (int side = OLD; side <= NEW; side++) {
        g_hash_table_unref(sources->by_file[side]);
        g_clear_pointer(&sources->indexes[side], g_hash_table_unref);
    }
    g_hash_table_unref(sources->by_name);
    g_free(sources);
}

static bool holds_packages(const char *folder)
{
    return folder[0] == '.' || g_strv_contains(package_folders, folder);
}

static bool is_environment(const char *folder)
{
    g_autofree char *virtual = g_build_filename(folder, "pyvenv.cfg", NULL);
    g_autofree char *conda = g_build_filename(folder, "conda-meta", NULL);
    return g_file_test(virtual, G_FILE_TEST_EXISTS) || g_file_test(conda, G_FILE_TEST_EXISTS);
}

static bool is_installed(const char *root, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    g_autoptr(GString) folder = g_string_new(root);
    for (char **part = parts; part[0] && part[1]; part++) {
        g_string_append_printf(folder, "/%s", *part);
        if (holds_packages(*part) || is_environment(folder->str))
            return true;
    }
    return false;
}

static const char *after_root(const char *path, const char *root)
{
    return root && g_str_has_prefix(path, root) && path[strlen(root)] == '/' ? path + strlen(root) + 1 : NULL;
}

/* The path from the root; NULL if @file lies outside. */
static char *name_in_checkout(const struct source_root *root, const char *file)
{
    if (!root->real)
        return NULL;
    g_autofree char *path = g_canonicalize_filename(file, root->real);
    const char *name = after_root(path, root->recorded);
    /* A compiler records the folder as the shell spelled it, links and all. */
    g_autofree char *resolved = name || after_root(path, root->real) ? NULL : realpath(path, NULL);
    return g_strdup(name ? name : after_root(resolved ? resolved : path, root->real));
}

bool sources_own_object(const struct sources *sources, int side, const char *object)
{
    g_autofree char *name = g_path_is_absolute(object) ? name_in_checkout(&sources->roots[side], object) : NULL;
    return name && !is_installed(sources->roots[side].real, name);
}

/* Breadth first, so that of two files the one nearer to the root comes first. */
static GHashTable *index_files(const char *root)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(names, g_strdup(""));
    array_foreach (const char *folder, names) {
        g_autofree char *path = g_build_filename(root, folder, NULL);
        g_autoptr(GDir) listing = g_file_test(path, G_FILE_TEST_IS_SYMLINK) || (*folder && is_environment(path))
                                      ? NULL
                                      : g_dir_open(path, 0, NULL);
        for (const char *entry; listing && names->len < INDEXED_FILE_LIMIT && (entry = g_dir_read_name(listing));) {
            if (holds_packages(entry))
                continue;
            if (!g_hash_table_contains(index, entry))
                g_hash_table_insert(index, g_strdup(entry), g_ptr_array_new_with_free_func(g_free));
            g_ptr_array_add(g_hash_table_lookup(index, entry), g_build_filename(folder, entry, NULL));
            g_ptr_array_add(names, g_build_filename(folder, entry, NULL));
        }
    }
    return index;
}

static char *name_ending_with(struct sources *sources, int side, const char *ending)
{
    if (!sources->indexes[side])
        sources->indexes[side] = index_files(sources->roots[side].real);
    g_autofree char *base = g_path_get_basename(ending), *tail = g_strconcat("/", ending, NULL);
    const GPtrArray *names = g_hash_table_lookup(sources->indexes[side], base);
    array_foreach (const char *name, names)
        if (g_str_equal(name, ending) || g_str_has_suffix(name, tail))
            return g_strdup(name);
    return NULL;
}

/* NULL unless @file is the user's. */
static char *own_name(struct sources *sources, int side, const char *file)
{
    const struct source_root *root = &sources->roots[side];
    g_autofree char *name = name_in_checkout(root, file);
    g_autofree char *path = name ? g_build_filename(root->real, name, NULL) : NULL;
    if (name && !is_installed(root->real, name) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&name);

    const char *installed = g_strrstr(file, "-packages/");
    const char *ending = installed ? installed + strlen("-packages/") : file;
    return root->real && !strchr("/.<", *ending) ? name_ending_with(sources, side, ending) : NULL;
}

static struct source_file *find_or_add(struct sources *sources, int side, const char *file)
{
    g_autofree char *name = own_name(sources, side, file);
    bool own = name;
    if (!own)
        name = name_in_checkout(&sources->roots[side], file);
    /* What lies outside is the same file for both sides, and goes by its whole path. */
    bool inside = own || (name && g_path_is_absolute(file));
    g_autofree char *key = g_strconcat(inside ? "+" : "-", inside ? name : file, NULL);
    struct source_file *source = g_hash_table_lookup(sources->by_name, key);
    if (!source) {
        g_autofree char *old = inside ? g_build_filename(sources->roots[OLD].real, name, NULL) : g_strdup(file);
        g_autofree char *new = inside ? g_build_filename(sources->roots[NEW].real, name, NULL) : g_strdup(file);
        source = source_file_new(key + 1, old, new);
        g_hash_table_insert(sources->by_name, g_steal_pointer(&key), source);
    }
    source->own |= own;
    return source;
}

struct source_file *sources_find(struct sources *sources, int side, const char *file)
{
    struct source_file *source = g_hash_table_lookup(sources->by_file[side], file);
    if (!source) {
        source = find_or_add(sources, side, file);
        g_hash_table_insert(sources->by_file[side], g_strdup(file), source);
    }
    return source;
}
