#include "harness/store/manifests.h"

#include <string.h>

#define PUSH_ATTEMPTS 200
#define REFUSALS 3
#define LONGEST_PAUSE_MICROSECONDS 1000000
#define PAUSE_STEP_MICROSECONDS 50000

static bool merge_note(struct notes_edit *edit, const char *commit, const char *common, const char *theirs,
                       GError **error)
{
    const char *ours = notes_blob(edit->before, commit);
    if (!g_strcmp0(theirs, ours) || !g_strcmp0(theirs, common))
        return true;
    if (!ours || !g_strcmp0(ours, common)) {
        notes_edit_set(edit, commit, theirs);
        return true;
    }
    const struct repository *repository = edit->before->repository;
    /* It is named by its content, so one of the two is damaged. */
    if (g_str_has_prefix(commit, MANIFESTS_FOLDER)) {
        if (!manifest_blob_is_sound(repository, commit, ours))
            notes_edit_set(edit, commit, theirs);
        return true;
    }
    /* Ours comes last, and so wins where both have measured the same thing. */
    g_autoptr(GString) our_text = repository_git(repository, error, "cat-file", "blob", ours);
    return our_text && notes_edit_merge(edit, commit, theirs, our_text, error);
}

static bool merge_tip(struct notes_edit *edit, const void *their_tip, GError **error)
{
    const struct repository *repository = edit->before->repository;
    const char *our_tip = edit->before->tip;
    g_autofree char *common_tip = our_tip ? repository_merge_base(repository, our_tip, their_tip) : NULL;
    if (!g_strcmp0(common_tip, their_tip))
        return true;
    edit->joined = g_strdup(their_tip);
    edit->forward = !g_strcmp0(common_tip, our_tip);
    if (edit->forward)
        return true;

    g_autoptr(notes) common = notes_open_at(repository, common_tip, error);
    g_autoptr(notes) theirs = common ? notes_open_at(repository, their_tip, error) : NULL;
    if (!theirs)
        return false;
    GHashTableIter iterator;
    void *commit;
    for (g_hash_table_iter_init(&iterator, theirs->files); g_hash_table_iter_next(&iterator, &commit, NULL);)
        if (!merge_note(edit, commit, notes_blob(common, commit), notes_blob(theirs, commit), error))
            return false;
    return true;
}

/* Empty if @remote has no notes. Asking first tells that apart from a failure. */
static char *remote_tip(const struct repository *repository, const char *remote, struct git_call call, GError **error)
{
    call.arguments = WORDS("ls-remote", "--", remote, NOTES_REF);
    g_autoptr(GPtrArray) refs = output_to_records(repository_call(repository, call, error), '\n');
    array_foreach (const char *ref, refs)
        if (g_str_has_suffix(ref, "\t" NOTES_REF))
            return g_strndup(ref, strcspn(ref, "\t"));
    return refs ? g_strdup("") : NULL;
}

/* Returns the remote's tip. The fetch brings objects only, so it has no ref to fight over with another. */
static char *pull(const struct repository *repository, const char *remote, struct git_call call, GError **error)
{
    g_autofree char *tip = remote_tip(repository, remote, call, error);
    if (!tip || !*tip)
        return g_steal_pointer(&tip);
    call.arguments = WORDS("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
                           "--no-prune", "--no-filter", "--refmap=", "--", remote, NOTES_REF);
    bool known = output_discard(repository_git(repository, NULL, "merge-base", "--is-ancestor", tip, NOTES_REF));
    if (known ||
        (output_discard(repository_call(repository, call, error)) && notes_edit(repository, merge_tip, tip, error)))
        return g_steal_pointer(&tip);
    return NULL;
}

bool store_fetch(const struct repository *repository, const char *remote, GError **error)
{
    g_autofree char *tip = pull(repository, remote, (struct git_call){.unattended = true}, error);
    return tip;
}

/* While the remote's tip keeps moving, a rejection only means that another writer came first. */
bool store_push(const struct repository *repository, const char *remote, GError **error)
{
    static const char refspec[] = NOTES_REF ":" NOTES_REF;
    g_autofree char *previous_tip = NULL;
    for (unsigned attempt = 1, refusals = 0;; attempt++) {
        char *tip = pull(repository, remote, (struct git_call){0}, error);
        if (!tip)
            return false;
        refusals = g_strcmp0(tip, previous_tip) ? 0 : refusals + 1;
        g_free(previous_tip);
        previous_tip = tip;

        bool last = refusals == REFUSALS || attempt == PUSH_ATTEMPTS;
        if (output_discard(repository_git(repository, last ? error : NULL, "push", "--quiet", "--no-verify",
                                          "--no-follow-tags", "--no-recurse-submodules", "--", remote, refspec)))
            return true;
        if (last)
            return false;
        g_usleep(g_random_int_range(0, MIN(attempt * PAUSE_STEP_MICROSECONDS, LONGEST_PAUSE_MICROSECONDS)));
    }
}
