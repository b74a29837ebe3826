/* Temporary folders. Each is locked while in use, so that a later run can clear away what a killed one left. */
#pragma once

#include "parsers/model/error.h"

struct scratch {
    char *path;
    int lock;
    bool lasts; /* it is only unlocked at the end */
};

/*
 * Makes TMPDIR absolute, and moves it out of any git work tree, where our own files would be copied, built and
 * measured. Call it before any thread starts.
 */
void scratch_choose_parent(void);

/* A new private folder. One that is to take turns has to lie on the file system where turns are taken. */
struct scratch *scratch_new(bool takes_turns, GError **error);

/* Locks a folder of ours. Fails with EWOULDBLOCK if it is in use, and with EPERM if it is idle but another user's. */
struct scratch *scratch_claim(const char *path);

/* Removes the folder with all that is in it. */
void scratch_free(struct scratch *scratch);
DEFINE_AUTOPTR(scratch)

void scratch_remove_abandoned(void);

/* Does not follow links, and gets past read-only folders. */
void folder_remove(const char *path);

/*
 * Without namespaces, a folder gets a fixed path by moving there, and all who want that path take turns.
 * turn_take() waits for @name to be free, and leaves a link at @folder until turn_end() moves it back.
 */
char *turn_path(const char *name);
struct scratch *turn_take(const char *name, const char *folder, GError **error);
void turn_end(struct scratch *turn, const char *folder);
