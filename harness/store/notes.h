/* The git notes behind the store. parsers/notes/ knows what a note says; this knows where it is. */
#pragma once

#include "harness/store/store.h"

/* The notes as they stood at one moment. */
struct notes {
    const struct repository *repository;
    char *tip;         /* NULL if there are none yet */
    GHashTable *files; /* commit to struct note_file; a file that is no note is under "/" and its path */
};

struct note_file {
    char *blob;
    char *path;
};

struct notes *notes_open(const struct repository *repository, GError **error);

/* Those of another commit of notes; NULL for none. */
struct notes *notes_open_at(const struct repository *repository, const char *tip, GError **error);

void notes_free(struct notes *notes);
DEFINE_AUTOPTR(notes)

/* The id of the note on @commit; NULL if it has none. */
const char *notes_blob(const struct notes *notes, const char *commit);

/* @text ends with a NUL, may be cut up by note_next_entry(), and is gone after the call. @index is into the commits. */
typedef void note_visitor(unsigned index, char *text, void *data);

/* Streams the notes of those @commits (char *) that have one, in that order, through one git process. */
bool notes_scan(const struct notes *notes, const GPtrArray *commits, note_visitor *visit, void *data, GError **error);
