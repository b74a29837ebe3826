/* Copies files, and tells whether they have changed. */
#pragma once

#include "parsers/model/error.h"
#include "parsers/model/fields.h"

#include <sys/stat.h>

#define SIGNATURE_ABSENT "absent"
#define SIGNATURE_FOLDER "folder"

/* Makes the file @to, which must not exist. Sets errno if it fails. */
bool file_copy(const char *from, const char *to, mode_t mode);

bool files_are_equal(const char *one, const char *other);

/* Whether a link is on the way to @path, which then belongs to whatever the link points at. */
bool path_passes_link(const char *path);

/* Changes with every write, even one that restores the size and the date. That of a folder ignores its entries. */
char *signature_of(const struct stat *status);

/* The same for a path, whose last link is not followed. */
char *signature_at(const char *path);

bool signature_is_regular(const char *signature);

/* Whether they are of one regular file with one mode, size and date. A write may have restored those. */
bool signatures_look_alike(const char *one, const char *other);

/* From the relative path of everything under @root to its signature. Adds the space that they take to *@bytes. */
GTree *folder_signatures(const char *root, guint64 *bytes);

/* Waits until a further write to a file that was just written would change its signature. */
void signatures_settle(void);
