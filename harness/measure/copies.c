#include "harness/measure/copies.h"

#include "harness/simulate/facts.h"
#include "harness/simulate/places.h"
#include "parsers/model/json_values.h"

#include <fts.h>
#include <string.h>

#define NODE_MODULES "/node_modules/"
#define PYTHON_CURE                                                                                                    \
    "put its folder on PYTHONPATH with 'env:', or have 'build:' install it in a virtual environment inside the "       \
    "checkout"
#define NODE_CURE "import it by a relative path or as a workspace, or have 'build:' install it"
#define PROGRAM_CURE                                                                                                   \
    "name this side's own by a relative path, or put its folder first on PATH or LD_LIBRARY_PATH with 'env:'"

const char *package_path(const char *path)
{
    static const char *const folders[] = {NODE_MODULES, "/site-packages/", "/dist-packages/"};
    const char *last = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        const char *found = g_strrstr(path, folders[i]);
        if (found && (!last || found + strlen(folders[i]) > last))
            last = found + strlen(folders[i]);
    }
    return last;
}

bool same_content(const char *first, const char *second)
{
    g_autofree char *a = content_digest(first), *b = content_digest(second);
    return a && !g_strcmp0(a, b);
}

static GHashTable *index_files(const struct checkout *checkout)
{
    static const char *const others[] = {".git", "node_modules", "site-packages", "dist-packages", "__pycache__", NULL};
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    FTS *walk =
        fts_open((char *[]){checkout->root, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D && entry->fts_level && g_strv_contains(others, entry->fts_name))
            fts_set(walk, entry, FTS_SKIP);
        if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP)
            continue;
        if (!g_hash_table_contains(files, entry->fts_name))
            g_hash_table_insert(files, g_strdup(entry->fts_name), g_ptr_array_new_with_free_func(g_free));
        g_ptr_array_add(g_hash_table_lookup(files, entry->fts_name),
                        g_strdup(entry->fts_path + strlen(checkout->root)));
    }
    g_clear_pointer(&walk, fts_close);
    return files;
}

/* The paths in the checkout, each from its first slash on, that end in the last name of @path. May be NULL. */
static const GPtrArray *namesakes(struct side *side, const char *path)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&side->lock);
    if (!side->files)
        side->files = index_files(side->checkout);
    return g_hash_table_lookup(side->files, strrchr(path, '/') + 1);
}

static bool has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static char *read_text(const char *folder, const char *name, const char *key)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    json_auto_t *root = json_load_file(path, 0, NULL);
    return g_strdup(json_string_value(json_object_get(root, key)));
}

/* Whether packages in @folder are the project's own, and not ones that it has borrowed or tests with. */
static bool is_python_root(const char *checkout, const char *folder)
{
    static const char *const projects[] = {"pyproject.toml", "setup.py", "setup.cfg"};
    static const char *const sources[] = {"src", "lib", "python", NULL};
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *project = g_strv_contains(sources, name) ? g_path_get_dirname(folder) : g_strdup(folder);
    bool is_project = g_str_equal(project, checkout);
    for (size_t i = 0; i < G_N_ELEMENTS(projects); i++)
        is_project |= has_file(project, projects[i]);
    return is_project && !has_file(folder, "__init__.py");
}

/* Whether @own is the source of the file that is installed as @within. */
static bool is_source_of(const struct checkout *checkout, const char *own, const char *within, bool is_node)
{
    const char *inner = within;
    for (int names = !is_node ? 0 : within[0] == '@' ? 2 : 1; names > 0 && inner; names--)
        inner = strchr(inner, '/') ? strchr(inner, '/') + 1 : NULL;
    if (!inner || !g_str_has_suffix(own, inner - 1))
        return false;
    g_autofree char *folder = g_strdup_printf("%s%.*s", checkout->root, (int)(strlen(own) - strlen(inner - 1)), own);
    if (!is_node)
        return is_python_root(checkout->root, folder);
    g_autofree char *name = read_text(folder, "package.json", "name"), *package = g_strndup(within, inner - 1 - within);
    return !g_strcmp0(name, package) && !g_str_equal(inner, "package.json");
}

/* pip notes the folder that it installed from, which tells compiled files too. */
static bool was_installed_from(const struct checkout *checkout, const char *path, const char *within)
{
    g_autofree char *packages = g_strndup(path, within - path), *line = g_strconcat("\n", within, ",", NULL);
    g_autoptr(GDir) listing = g_dir_open(packages, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *folder = g_build_filename(packages, name, NULL), *record = NULL;
        g_autofree char *address =
            g_str_has_suffix(name, ".dist-info") ? read_text(folder, "direct_url.json", "url") : NULL;
        g_autofree char *source = address ? g_filename_from_uri(address, NULL, NULL) : NULL;
        g_autofree char *record_path = g_build_filename(folder, "RECORD", NULL);
        if (source && checkout_locate(checkout, source, NULL) != PLACE_OUTSIDE && !strstr(source, "/vendor") &&
            g_file_get_contents(record_path, &record, NULL, NULL) &&
            (strstr(record, line) || g_str_has_prefix(record, line + 1)))
            return true;
    }
    return false;
}

static bool refuse(const struct used_file *file, const char *original, const char *cure, GError **error)
{
    return fail(error, ERROR_MEASUREMENT, "it runs %s, an installed copy of %s that is not this side's; %s", file->path,
                original, cure);
}

static bool check_package(struct side *side, const struct used_file *file, const char *within, GError **error)
{
    const struct checkout *checkout = side->checkout;
    bool is_node = g_str_has_prefix(within - strlen(NODE_MODULES), NODE_MODULES);
    bool is_own = checkout_locate(checkout, file->path, NULL) == PLACE_OWN;
    /* A build may well change files as it installs them. */
    if (is_own && checkout->built_since && change_time(&file->status) / 1000 >= checkout->built_since)
        return true;
    const GPtrArray *candidates = namesakes(side, file->path);
    array_foreach (const char *own, candidates) {
        g_autofree char *path = g_strconcat(checkout->root, own, NULL);
        if (is_source_of(checkout, own, within, is_node) && !same_content(path, file->path))
            return refuse(file, own + 1, is_node ? NODE_CURE : PYTHON_CURE, error);
    }
    return is_node || !file->is_code || !was_installed_from(checkout, file->path, within) ||
           refuse(file, "the project", PYTHON_CURE, error);
}

static bool is_binary(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file && g_mapped_file_get_length(file) > 4 && !memcmp(g_mapped_file_get_contents(file), "\177ELF", 4);
}

/* In any language: a program that the side has built too, or a file that is just what the other checkout has. */
static bool check_by_name(struct side *side, const struct manifest *manifest, const struct used_file *file,
                          GError **error)
{
    const struct checkout *checkout = side->checkout;
    const GPtrArray *candidates = namesakes(side, file->path);
    const char *original = NULL;
    array_foreach (const char *own, candidates) {
        g_autofree char *path = g_strconcat(checkout->root, own, NULL), *name = g_strconcat(IN_CHECKOUT, own, NULL);
        g_autofree char *others = checkout->foreign ? g_strconcat(checkout->foreign, own, NULL) : NULL;
        const char *facts = manifest ? fields_get(manifest->inside, name) : NULL;
        if ((facts && facts_have(facts, 'c')) || same_content(path, file->path))
            return true;
        if ((file->is_code && is_binary(file->path) && is_binary(path)) || (others && same_content(others, file->path)))
            original = own;
    }
    return !original || refuse(file, original + 1, PROGRAM_CURE, error);
}

bool copies_check(struct side *side, const struct manifest *manifest, const struct used_file *file, GError **error)
{
    const char *within = package_path(file->path);
    if (within)
        return check_package(side, file, within, error);
    if (!file->status.st_size || path_is_distributed(file->path) ||
        checkout_locate(side->checkout, file->path, NULL) == PLACE_OWN)
        return true;
    return check_by_name(side, manifest, file, error);
}
