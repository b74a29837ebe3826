#include "harness/git/lfs.h"

#include "harness/process/files.h"

#include <unistd.h>

#define LARGEST_POINTER 1024
#define POINTER "\\Aversion https://git-lfs\\S+\\r?\\noid sha256:([0-9a-f]{64})\\r?\\nsize (\\d+)\\s*\\z"

char *lfs_store(const struct repository *repository)
{
    g_autofree char *usual = g_build_filename(repository->common_folder, "lfs", NULL);
    g_autofree char *attributes = g_build_filename(repository->root, ".gitattributes", NULL);
    if (access(usual, F_OK) && access(attributes, F_OK))
        return NULL;
    g_autofree char *chosen = repository_setting(repository, "lfs.storage");
    g_autofree char *storage = g_canonicalize_filename(chosen ? chosen : usual, repository->common_folder);
    g_autofree char *store = g_build_filename(storage, "objects", NULL);
    return access(store, F_OK) ? NULL : g_steal_pointer(&store);
}

static bool fill_pointer(const GRegex *pointer, const char *store, const char *path, GError **error)
{
    struct stat file, object;
    g_autofree char *text = NULL;
    g_autoptr(GMatchInfo) match = NULL;
    if (lstat(path, &file) || !S_ISREG(file.st_mode) || file.st_size > LARGEST_POINTER || path_passes_link(path) ||
        !g_file_get_contents(path, &text, NULL, NULL) || !g_regex_match(pointer, text, 0, &match))
        return true;
    g_autofree char *id = g_match_info_fetch(match, 1), *size = g_match_info_fetch(match, 2);
    g_autofree char *content = g_strdup_printf("%s/%.2s/%.2s/%s", store, id, id + 2, id);
    if (stat(content, &object) || object.st_size != g_ascii_strtoll(size, NULL, 10))
        return true;
    return (!unlink(path) && file_copy(content, path, file.st_mode)) ||
           fail_errno(error, ERROR_MEASUREMENT, "cannot copy %s", content);
}

bool lfs_fill(const struct repository *source, const char *destination, GError **error)
{
    g_autofree char *store = lfs_store(source);
    if (!store)
        return true;
    struct git_call call = {.directory = destination,
                            .arguments = WORDS("ls-files", "-z", "--cached", "--others", ":(attr:filter=lfs)")};
    g_autoptr(GPtrArray) names = output_to_records(git_call(&call, error), 0);
    g_autoptr(GRegex) pointer = g_regex_new(POINTER, G_REGEX_RAW, 0, NULL);
    array_foreach (const char *name, names) {
        g_autofree char *path = g_build_filename(destination, name, NULL);
        if (!fill_pointer(pointer, store, path, error))
            return false;
    }
    return names;
}
