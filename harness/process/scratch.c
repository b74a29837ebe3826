#include "harness/process/scratch.h"

#include "harness/process/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not the caller's TMPDIR: these paths have to be the same for everyone. */
#define TURN_PARENT "/tmp"
#define SCRATCH_PREFIX "benchgrind.scratch."
#define TURN_PREFIX "benchgrind.turn."
#define TURN_CHILD "here"
#define TURN_POLL_MICROSECONDS 5000

void folder_remove(const char *path)
{
    char *roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    if (!walk)
        return;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_D)
            remove(entry->fts_path);
        else if ((entry->fts_statp->st_mode & S_IRWXU) != S_IRWXU)
            chmod(entry->fts_path, S_IRWXU);
    }
    fts_close(walk);
}

struct scratch *scratch_claim(const char *path)
{
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (lock < 0)
        return NULL;
    struct stat locked, current;
    int cause = flock(lock, LOCK_EX | LOCK_NB) || fstat(lock, &locked) || lstat(path, &current) ? errno
                : locked.st_ino != current.st_ino                                               ? ENOENT
                : locked.st_uid != geteuid()                                                    ? EPERM
                                                                                                : 0;
    if (cause) {
        close(lock);
        errno = cause;
        return NULL;
    }
    struct scratch *scratch = g_new(struct scratch, 1);
    *scratch = (struct scratch){g_strdup(path), lock, false};
    return scratch;
}

static bool lost_race(void)
{
    return errno == EWOULDBLOCK || errno == ENOENT;
}

/* The .git of the work tree that holds @path; NULL if there is none. */
static char *git_folder_above(const char *path)
{
    g_autofree char *root = g_strdup(path);
    for (char *slash; (slash = strrchr(root, '/')); *slash = 0) {
        g_autofree char *git = g_build_filename(root, ".git", NULL);
        if (g_file_test(git, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&git);
    }
    return NULL;
}

void scratch_choose_parent(void)
{
    const char *given = g_getenv("TMPDIR");
    g_autofree char *real = given ? realpath(given, NULL) : NULL;
    if (!real)
        return;
    g_autofree char *git = git_folder_above(real);
    const char *const elsewhere[] = {"/tmp", "/var/tmp", git};
    const char *chosen = g_path_is_absolute(given) && !git ? NULL : real;
    for (size_t i = 0; git && chosen == real && i < G_N_ELEMENTS(elsewhere); i++)
        if (!access(elsewhere[i], W_OK | X_OK))
            chosen = elsewhere[i];
    if (chosen)
        g_setenv("TMPDIR", chosen, true);
}

struct scratch *scratch_new(bool takes_turns, GError **error)
{
    const char *parent = takes_turns ? TURN_PARENT : g_get_tmp_dir();
    g_autofree char *real_parent = realpath(parent, NULL);
    while (real_parent) {
        g_autofree char *path = g_build_filename(real_parent, SCRATCH_PREFIX "XXXXXX", NULL);
        if (!mkdtemp(path))
            break;
        /* Another run may take a folder for abandoned in the moment before it is locked. */
        struct scratch *scratch = scratch_claim(path);
        if (scratch)
            return scratch;
        if (!lost_race())
            break;
    }
    fail_errno(error, ERROR_MEASUREMENT, "cannot make a temporary folder in %s", parent);
    return NULL;
}

void scratch_free(struct scratch *scratch)
{
    if (!scratch)
        return;
    if (!scratch->lasts)
        folder_remove(scratch->path);
    close(scratch->lock);
    g_free(scratch->path);
    g_free(scratch);
}

static void remove_abandoned_in(const char *parent)
{
    g_autoptr(GDir) folder = g_dir_open(parent, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (!g_str_has_prefix(name, SCRATCH_PREFIX) && !g_str_has_prefix(name, TURN_PREFIX))
            continue;
        g_autofree char *path = g_build_filename(parent, name, NULL);
        scratch_free(scratch_claim(path));
    }
}

void scratch_remove_abandoned(void)
{
    remove_abandoned_in(TURN_PARENT);
    if (strcmp(g_get_tmp_dir(), TURN_PARENT) != 0)
        remove_abandoned_in(g_get_tmp_dir());
}

char *turn_path(const char *name)
{
    return g_strconcat(TURN_PARENT "/" TURN_PREFIX, name, "/" TURN_CHILD, NULL);
}

static struct scratch *wait_for_turn(const char *path, GError **error)
{
    /* Another user's folder is also unlocked or unreadable for a moment after it is made. */
    for (int refusals = 0; interrupt_check(error); g_usleep(TURN_POLL_MICROSECONDS)) {
        if (!mkdir(path, 0700)) {
            chmod(path, 0755);
        } else if (errno != EEXIST) {
            fail_errno(error, ERROR_MEASUREMENT, "cannot make %s", path);
            break;
        }
        struct scratch *turn = scratch_claim(path);
        if (turn)
            return turn;
        refusals = lost_race() ? 0 : refusals + 1;
        if (refusals * TURN_POLL_MICROSECONDS > G_USEC_PER_SEC) {
            fail_errno(error, ERROR_MEASUREMENT, "remove %s, which another user left behind", path);
            break;
        }
    }
    return NULL;
}

struct scratch *turn_take(const char *name, const char *folder, GError **error)
{
    g_autofree char *place = turn_path(name);
    g_autofree char *holder = g_path_get_dirname(place);
    g_autoptr(scratch) turn = wait_for_turn(holder, error);
    if (!turn)
        return NULL;
    folder_remove(place);
    /* In one step, since other threads go on using the folder by its own path. */
    if (symlink(place, place) || renameat2(AT_FDCWD, folder, AT_FDCWD, place, RENAME_EXCHANGE)) {
        fail_errno(error, ERROR_MEASUREMENT, "cannot move %s to %s", folder, place);
        return NULL;
    }
    return g_steal_pointer(&turn);
}

void turn_end(struct scratch *turn, const char *folder)
{
    g_autofree char *place = g_build_filename(turn->path, TURN_CHILD, NULL);
    renameat2(AT_FDCWD, place, AT_FDCWD, folder, RENAME_EXCHANGE);
    scratch_free(turn);
}
