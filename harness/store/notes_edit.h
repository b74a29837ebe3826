/* One step forward of the notes ref. Our own writers take turns, and git refuses the step if another got in between. */
#pragma once

#include "harness/store/notes.h"

struct notes_edit {
    struct notes *before;
    GString *changes; /* for "git update-index --index-info" */
    char *joined;     /* a commit of notes that this step merges in; may be NULL */
    bool forward;     /* @joined already holds all of ours, so it becomes the tip as it is */
};

typedef bool notes_editor(struct notes_edit *edit, const void *data, GError **error);

/* Lets @editor fill in a step and takes it. After a lost race it calls @editor again. */
bool notes_edit(const struct repository *repository, notes_editor *editor, const void *data, GError **error);

void notes_edit_set(struct notes_edit *edit, const char *commit, const char *blob);

/* Sets the note on @commit to the merger of the one in @earlier_blob, which may be NULL, and @later. */
bool notes_edit_merge(struct notes_edit *edit, const char *commit, const char *earlier_blob, const GString *later,
                      GError **error);
