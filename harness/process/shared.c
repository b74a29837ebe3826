#include "harness/process/shared.h"

#include "harness/process/files.h"
#include "harness/process/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <string.h>
#include <unistd.h>

#define LARGEST_SCRIPT (1 << 20)

struct copy {
    const struct checkout *checkout;
    char *source; /* real, so it may lie outside the work tree */
    char *target, *shown;
    bool is_environment, overwrites;
};

bool folder_is_environment(const char *path)
{
    g_autofree char *python = g_build_filename(path, "pyvenv.cfg", NULL);
    g_autofree char *conda = g_build_filename(path, "conda-meta", NULL);
    return !access(python, F_OK) || !access(conda, F_OK);
}

/* Only what installers write: in a package's own code, a root such as /app may mean anything. */
static bool may_name_root(const struct copy *copy, const FTSENT *entry)
{
    static const char *const names[] = {"*.pth", "*.egg-link", "_*editable*.py", "direct_url.json", "pyvenv.cfg"};
    const char *folder = entry->fts_parent->fts_name;
    if (!entry->fts_level || entry->fts_statp->st_size > LARGEST_SCRIPT)
        return false;
    for (size_t i = 0; copy->is_environment && i < G_N_ELEMENTS(names); i++)
        if (!fnmatch(names[i], entry->fts_name, 0))
            return true;
    return g_str_equal(folder, ".bin") || (copy->is_environment && entry->fts_level == 2 && g_str_equal(folder, "bin"));
}

static char *relocate(const struct copy *copy, const char *text)
{
    bool is_outside = !path_under(copy->source, copy->checkout->foreign);
    g_autofree char *moved = is_outside ? text_relocate(text, copy->source, copy->shown) : g_strdup(text);
    return checkout_relocate(copy->checkout, moved, copy->checkout->shown);
}

static bool copy_link(const struct copy *copy, const FTSENT *entry, const char *to)
{
    g_autofree char *target = g_file_read_link(entry->fts_path, NULL);
    if (!target)
        return false;
    g_autofree char *folder = g_path_get_dirname(entry->fts_path), *absolute = g_canonicalize_filename(target, folder);
    bool stays = !g_path_is_absolute(target) &&
                 (path_under(absolute, copy->source) ||
                  (path_under(absolute, copy->checkout->foreign) && path_under(folder, copy->checkout->foreign)));
    g_autofree char *moved = stays ? g_strdup(target) : relocate(copy, absolute);
    return !symlink(moved, to);
}

static bool copy_regular(const struct copy *copy, const FTSENT *entry, const char *to)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    bool is_text =
        may_name_root(copy, entry) && g_file_get_contents(entry->fts_path, &text, &size, NULL) && strlen(text) == size;
    g_autofree char *moved = is_text ? relocate(copy, text) : NULL;
    if (!moved || g_str_equal(moved, text))
        return file_copy(entry->fts_path, to, entry->fts_statp->st_mode);
    return g_file_set_contents_full(to, moved, -1, G_FILE_SET_CONTENTS_NONE,
                                    entry->fts_statp->st_mode & S_IXUSR ? 0777 : 0666, NULL);
}

static bool copy_entry(const struct copy *copy, FTS *walk, FTSENT *entry)
{
    g_autofree char *to = g_strconcat(copy->target, entry->fts_path + strlen(copy->source), NULL);
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR) {
        errno = entry->fts_errno;
        return false;
    }
    struct stat present;
    struct timespec dates[] = {entry->fts_statp->st_atim, entry->fts_statp->st_mtim};
    bool exists = !lstat(to, &present), is_link = S_ISLNK(entry->fts_statp->st_mode);
    if (entry->fts_info == FTS_D) {
        /* Bundlers keep what they made of the user's sources there. */
        if (g_str_has_suffix(to, "/node_modules/.cache") || (exists && !S_ISDIR(present.st_mode)))
            return !fts_set(walk, entry, FTS_SKIP);
        return exists || !mkdir(to, 0777);
    }
    /* The bytecode of an editable install's finder has the old path. */
    if (copy->is_environment && !fnmatch("_*editable*.pyc", entry->fts_name, 0))
        return true;
    if ((entry->fts_info != FTS_F && !is_link) || (exists && (!copy->overwrites || unlink(to))))
        return true;
    bool copied = is_link ? copy_link(copy, entry, to) : copy_regular(copy, entry, to);
    return copied && !utimensat(AT_FDCWD, to, dates, AT_SYMLINK_NOFOLLOW);
}

bool shared_copy(const struct checkout *checkout, const char *path, bool overwrites, GError **error)
{
    g_autofree char *given = g_build_filename(checkout->foreign, path, NULL), *source = realpath(given, NULL);
    g_autofree char *target = g_build_filename(checkout->root, path, NULL), *parent = g_path_get_dirname(target);
    g_autofree char *shown = g_build_filename(checkout->shown, path, NULL);
    if (!source || path_passes_link(target))
        return true;
    if (path_under(checkout->root, source))
        return fail(error, ERROR_INPUT, "cannot share %s, which holds the checkout itself", given);
    if (g_mkdir_with_parents(parent, 0777))
        return fail_errno(error, ERROR_MEASUREMENT, "cannot make a place for %s", path);
    if (overwrites && g_file_test(target, G_FILE_TEST_IS_SYMLINK))
        unlink(target);

    struct copy copy = {checkout, source, target, shown, folder_is_environment(source), overwrites};
    FTS *walk = fts_open((char *[]){source, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    bool copied = walk || fail_errno(error, ERROR_MEASUREMENT, "cannot copy %s", source);
    for (FTSENT *entry; copied && (entry = fts_read(walk));)
        copied = interrupt_check(error) && (copy_entry(&copy, walk, entry) ||
                                            fail_errno(error, ERROR_MEASUREMENT, "cannot copy %s", entry->fts_path));
    g_clear_pointer(&walk, fts_close);
    return copied;
}
