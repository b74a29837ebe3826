#include "harness/git/inventory.h"

#include "harness/process/files.h"
#include "harness/process/shared.h"

#include <string.h>

#define NODE_MODULES "/node_modules/"

static void add_dependency(const char *top, const char *path, GPtrArray *paths)
{
    g_autofree char *folder = g_build_filename(path, "/", NULL);
    char *modules = strstr(folder + strlen(top), NODE_MODULES);
    if (modules)
        modules[strlen(NODE_MODULES)] = 0;
    /* An environment that ignores itself is listed by its entries. */
    else if (g_str_has_suffix(folder, "/pyvenv.cfg/"))
        folder[strlen(folder) - strlen("pyvenv.cfg/")] = 0;
    if (strlen(folder) <= strlen(top) + 1 || (!modules && !folder_is_environment(folder)))
        return;
    folder[strlen(folder) - 1] = 0;
    texts_add_once(paths, folder + strlen(top) + 1);
}

static bool add_dependencies(const char *top, const struct repository *repository, GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) entries =
        output_to_records(repository_git(repository, error, "status", "--porcelain", "-z", "--no-renames",
                                         "--ignored=matching", "--untracked-files=normal", "--ignore-submodules=all"),
                          0);
    array_foreach (const char *entry, entries) {
        g_autofree char *path = g_build_filename(repository->root, entry + strlen("XY "), NULL);
        if (*entry == '!' || *entry == '?')
            add_dependency(top, path, paths);
    }
    g_autofree char *modules = g_build_filename(repository->root, ".gitmodules", NULL);
    if (!entries || !g_file_test(modules, G_FILE_TEST_EXISTS))
        return entries;
    g_autoptr(GPtrArray) files = output_to_records(repository_git(repository, error, "ls-files", "--stage", "-z"), 0);
    array_foreach (const char *file, files) {
        g_autoptr(repository) nested =
            g_str_has_prefix(file, SUBMODULE_MODE) ? repository_open_nested(repository, strchr(file, '\t') + 1) : NULL;
        if (nested && !add_dependencies(top, nested, paths, error))
            return false;
    }
    return files;
}

/* Inside an ignored folder, as tox and direnv make them, an environment counts only while it is activated. */
static void add_activated(const struct repository *repository, GPtrArray *paths)
{
    const char *search = g_getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(search ? search : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *parent = g_path_get_dirname(*folder), *real = realpath(parent, NULL);
        if (real && path_under(real, repository->root) && folder_is_environment(real))
            add_dependency(repository->root, real, paths);
    }
}

bool inventory_dependencies(const struct repository *repository, GPtrArray *paths, GError **error)
{
    add_activated(repository, paths);
    return add_dependencies(repository->root, repository, paths, error);
}

static bool add_files(const char *top, const struct repository *repository, GTree *signatures, GError **error)
{
    g_autoptr(GPtrArray) names = output_to_records(
        repository_git(repository, error, "ls-files", "-z", "--cached", "--others", "--exclude-standard"), 0);
    array_foreach (const char *name, names) {
        g_autofree char *path = g_build_filename(repository->root, name, NULL), *signature = signature_at(path);
        g_autoptr(repository) nested =
            g_str_has_prefix(signature, SIGNATURE_FOLDER) ? repository_open_nested(repository, name) : NULL;
        g_autofree char *commit = nested ? repository_resolve(nested, "HEAD", NULL) : NULL;
        fields_set(signatures, path + strlen(top) + 1, commit ? commit : signature);
        if (nested && !add_files(top, nested, signatures, error))
            return false;
    }
    return names;
}

bool inventory_files(const struct repository *repository, GTree *signatures, GError **error)
{
    return add_files(repository->root, repository, signatures, error);
}
