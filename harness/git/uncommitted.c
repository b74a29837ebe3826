#include "harness/git/uncommitted.h"

#include "harness/process/files.h"
#include "harness/process/scratch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum origin { TRACKED = 1, UNTRACKED };

/* CMake refuses a build folder that has moved, unless its cache is gone. */
static bool is_bound_to_its_path(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_str_equal(name, "CMakeCache.txt");
}

static bool list_reported(const struct repository *source, GTree *paths, GPtrArray *nested, GError **error)
{
    g_autoptr(GPtrArray) entries =
        output_to_records(repository_git(source, error, "status", "--porcelain", "-z", "--no-renames",
                                         "--untracked-files=all", "--ignore-submodules=all"),
                          0);
    array_foreach (const char *entry, entries) {
        const char *path = entry + strlen("XY ");
        if (g_str_has_suffix(path, "/"))
            g_ptr_array_add(nested, g_strndup(path, strlen(path) - 1));
        else if (*entry != '?' || !is_bound_to_its_path(path))
            g_tree_insert(paths, g_strdup(path), GINT_TO_POINTER(*entry == '?' ? UNTRACKED : TRACKED));
    }
    return entries;
}

/* Git may compare times by the second, and so miss an edit that follows its last look and restores the date. */
static bool has_changed_unseen(const struct stat *file, const char *details)
{
    const char *label = strstr(details, "ctime: ");
    char *end;
    return label && g_ascii_strtoll(label + strlen("ctime: "), &end, 10) == file->st_ctime && *end == ':' &&
           g_ascii_strtoll(end + 1, NULL, 10) != file->st_ctim.tv_nsec;
}

/* git status is also silent about files marked assume-unchanged (a small letter) or skip-worktree (S). */
static bool list_hidden(const struct repository *source, GTree *paths, GError **error)
{
    g_autoptr(GString) output = repository_git(source, error, "ls-files", "-v", "-z", "--debug");
    if (!output)
        return false;
    /* After each entry's null come indented lines of details. */
    for (const char *entry = output->str, *end = entry + output->len, *next; strchr(entry, 0) < end; entry = next) {
        const char *path = entry + strlen("S "), *details = strchr(entry, 0) + 1;
        for (next = details; *next == ' ' && strchr(next, '\n');)
            next = strchr(next, '\n') + 1;
        g_autofree char *file = g_build_filename(source->root, path, NULL);
        struct stat status;
        if (!lstat(file, &status) && !S_ISDIR(status.st_mode) &&
            (*entry == 'S' || g_ascii_islower(*entry) || has_changed_unseen(&status, details)))
            g_tree_insert(paths, g_strdup(path), GINT_TO_POINTER(TRACKED));
    }
    return true;
}

static bool copy_file(const char *from, const char *to, enum origin origin, GError **error)
{
    struct stat file;
    if (lstat(from, &file) || path_passes_link(from) || !(S_ISREG(file.st_mode) || S_ISLNK(file.st_mode)))
        return true;
    g_autofree char *folder = g_path_get_dirname(to);
    g_autofree char *target = g_file_read_link(from, NULL);
    if (g_mkdir_with_parents(folder, 0777) || !(target ? !symlink(target, to) : file_copy(from, to, file.st_mode)))
        return fail_errno(error, ERROR_MEASUREMENT, "cannot copy %s", from);
    /* An untracked file may be left from an earlier build. It keeps its age, so that make builds it anew. */
    if (origin == UNTRACKED)
        utimensat(AT_FDCWD, to, (struct timespec[]){file.st_atim, file.st_mtim}, AT_SYMLINK_NOFOLLOW);
    return true;
}

static int compare_paths(const void *one, const void *other, void *unused G_GNUC_UNUSED)
{
    return strcmp(one, other);
}

bool uncommitted_copy(const struct repository *source, const char *destination, GPtrArray *nested, GError **error)
{
    g_autoptr(GTree) paths = g_tree_new_full(compare_paths, NULL, g_free, NULL);
    if (!list_reported(source, paths, nested, error) || !list_hidden(source, paths, error))
        return false;
    /* All removals come first, since a file may have become a folder, or a folder a file. */
    for (GTreeNode *node = g_tree_node_first(paths); node; node = g_tree_node_next(node)) {
        g_autofree char *to = g_build_filename(destination, g_tree_node_key(node), NULL);
        if (!path_passes_link(to))
            folder_remove(to);
    }
    for (GTreeNode *node = g_tree_node_first(paths); node; node = g_tree_node_next(node)) {
        g_autofree char *from = g_build_filename(source->root, g_tree_node_key(node), NULL);
        g_autofree char *to = g_build_filename(destination, g_tree_node_key(node), NULL);
        if (!copy_file(from, to, GPOINTER_TO_INT(g_tree_node_value(node)), error))
            return false;
    }
    return true;
}
