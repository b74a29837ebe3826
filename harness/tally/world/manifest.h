/*
 * Notes which real files the run used, and how, so that the harness can tell whether another run would count the same.
 * The file gets a record for each use: its letter, the canonical path, and a NUL. The letters are those of
 * parsers/model/manifest.h, but in place of k there is a (absent), d (a folder) or e (anything else).
 */
#pragma once

#include "harness/tally/world/view.h"

/* Notes each letter of @uses, once in a run. */
void manifest_note(const HChar *uses, const HChar *path);

/* Likewise, unless @entry is not a real file. */
void manifest_note_entry(const HChar *uses, const struct entry *entry);

/* Notes the way to @path too. */
void manifest_note_name(const HChar *uses, const HChar *path);

/* Notes the permissions that access() would be asked about with @access. */
void manifest_note_access(Int access, const HChar *path);

Bool manifest_has(HChar use, const HChar *path);

/* Call when an image ends. */
void manifest_flush(void);
