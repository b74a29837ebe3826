/*
 * Where the parts of stored manifests lie, each named by the hash that its rows have: shared ones as manifests/XX/REST
 * in the tree of the notes, and local ones in benchgrind-manifests in the git folder, which is never pushed. A part is
 * local if a path in it may be private, or holds the value of a variable that the caller passed on. A part that is
 * missing or damaged is simply not there.
 */
#pragma once

#include "harness/store/notes_edit.h"
#include "harness/store/parts.h"

/* Starts the key of a part in notes.files. */
#define MANIFESTS_FOLDER "/manifests/"

/* Writes @parts. Returns the blobs of the shared ones by their keys in notes.files, for a step to name. */
GTree *manifests_write(const struct repository *repository, const struct parts *parts, GError **error);

/* Whether @blob is what belongs under @key of notes.files. */
bool manifest_blob_is_sound(const struct repository *repository, const char *key, const char *blob);

/* For store.parts. */
GHashTable *manifests_cache_new(void);
