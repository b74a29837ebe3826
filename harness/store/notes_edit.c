#include "harness/store/notes_edit.h"

#include "harness/process/interrupt.h"
#include "harness/process/scratch.h"
#include "parsers/notes/merge.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define ATTEMPTS 10
#define TURN_POLL_MICROSECONDS 5000
#define STALE_LOCK_SECONDS 2

void notes_edit_set(struct notes_edit *edit, const char *commit, const char *blob)
{
    const struct note_file *file = g_hash_table_lookup(edit->before->files, commit);
    g_autofree char *path = file             ? g_strdup(file->path)
                            : *commit == '/' ? g_strdup(commit + 1)
                                             : g_strdup_printf("%.2s/%s", commit, commit + 2);
    g_string_append_printf(edit->changes, "100644 %s\t%s%c", blob, path, 0);
}

bool notes_edit_merge(struct notes_edit *edit, const char *commit, const char *earlier_blob, const GString *later,
                      GError **error)
{
    const struct repository *repository = edit->before->repository;
    g_autoptr(GString) earlier =
        earlier_blob ? repository_git(repository, error, "cat-file", "blob", earlier_blob) : g_string_new(NULL);
    if (!earlier)
        return false;
    g_autoptr(GString) merged = note_merge(earlier, later, commit);
    struct git_call store = {.arguments = WORDS("hash-object", "-w", "--stdin"), .input = merged};
    g_autofree char *blob = output_to_line(repository_call(repository, store, error));
    if (blob)
        notes_edit_set(edit, commit, blob);
    return blob;
}

static char *write_tree(const struct notes_edit *edit, GError **error)
{
    g_autoptr(scratch) scratch = scratch_new(false, error);
    if (!scratch)
        return NULL;
    g_autofree char *index = g_strconcat("GIT_INDEX_FILE=", scratch->path, "/index", NULL);
    const char *tip = edit->before->tip;
#define ON_OWN_INDEX(...) WORDS("-c", "core.sparseCheckout=false", __VA_ARGS__)
    struct git_call read = {.arguments = ON_OWN_INDEX("read-tree", tip ? tip : "--empty"), .variables = WORDS(index)};
    struct git_call change = {.arguments = ON_OWN_INDEX("update-index", "-z", "--index-info"),
                              .variables = WORDS(index),
                              .input = edit->changes};
    struct git_call write = {.arguments = ON_OWN_INDEX("write-tree"), .variables = WORDS(index)};
    const struct repository *repository = edit->before->repository;
    if (!output_discard(repository_call(repository, read, error)) ||
        !output_discard(repository_call(repository, change, error)))
        return NULL;
    return output_to_line(repository_call(repository, write, error));
}

static char *write_commit(const struct notes_edit *edit, GError **error)
{
    g_autofree char *tree = write_tree(edit, error);
    if (!tree)
        return NULL;
    /* A CI job seldom has an identity, and a server may insist on the user's own where there is one. */
    const struct repository *repository = edit->before->repository;
    const char *const *stand_in = WORDS("GIT_AUTHOR_NAME=benchgrind", "GIT_AUTHOR_EMAIL=benchgrind@localhost",
                                        "GIT_COMMITTER_NAME=benchgrind", "GIT_COMMITTER_EMAIL=benchgrind@localhost");
    const char *tip = edit->before->tip, *joined = edit->joined;
    struct git_call call = {.arguments = WORDS("commit-tree", "-m", joined ? "Merge results" : "Record results", tree,
                                               tip ? "-p" : NULL, tip, joined ? "-p" : NULL, joined)};
    GString *commit = repository_call(repository, call, NULL);
    call.variables = stand_in;
    return output_to_line(commit ? commit : repository_call(repository, call, error));
}

/* Git holds this lock for a moment only, and leaves it for good if it is killed outright. */
static void remove_stale_lock(const struct repository *repository)
{
    g_autofree char *path = g_build_filename(repository->common_folder, NOTES_REF ".lock", NULL);
    struct stat before, after;
    if (lstat(path, &before))
        return;
    g_usleep(STALE_LOCK_SECONDS * G_USEC_PER_SEC);
    if (!lstat(path, &after) && before.st_ino == after.st_ino &&
        !memcmp(&before.st_ctim, &after.st_ctim, sizeof before.st_ctim))
        unlink(path);
}

static void edit_clear(struct notes_edit *edit)
{
    notes_free(edit->before);
    g_string_free(edit->changes, TRUE);
    g_free(edit->joined);
}

/* Finds the step from *@old_tip to *@new_tip. The latter stays NULL if there is nothing to do. */
static bool prepare_step(const struct repository *repository, notes_editor *editor, const void *data, char **old_tip,
                         char **new_tip, GError **error)
{
    __attribute__((cleanup(edit_clear))) struct notes_edit edit = {.before = notes_open(repository, error),
                                                                   .changes = g_string_new(NULL)};
    if (!edit.before || !editor(&edit, data, error))
        return false;
    if (!edit.changes->len && !edit.joined)
        return true;
    *old_tip = g_strdup(edit.before->tip ? edit.before->tip : "");
    *new_tip = edit.forward ? g_strdup(edit.joined) : write_commit(&edit, error);
    return *new_tip;
}

static bool take_step(const struct repository *repository, notes_editor *editor, const void *data, GError **error)
{
    for (unsigned attempt = 1;; attempt++) {
        g_autofree char *old_tip = NULL, *new_tip = NULL;
        if (!prepare_step(repository, editor, data, &old_tip, &new_tip, error))
            return false;
        bool last = attempt == ATTEMPTS;
        if (!new_tip ||
            output_discard(repository_git(repository, last ? error : NULL, "update-ref", NOTES_REF, new_tip, old_tip)))
            return true;
        if (last)
            return false;
        remove_stale_lock(repository);
    }
}

bool notes_edit(const struct repository *repository, notes_editor *editor, const void *data, GError **error)
{
    /* A lock on the folder itself leaves no file behind. Where it cannot be had, the attempts still make it safe. */
    int turn = open(repository->common_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (turn < 0)
        return fail_errno(error, ERROR_MEASUREMENT, "cannot open %s", repository->common_folder);
    while (flock(turn, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK && !interrupt_signal())
        g_usleep(TURN_POLL_MICROSECONDS);
    bool taken = take_step(repository, editor, data, error);
    close(turn);
    return taken;
}
