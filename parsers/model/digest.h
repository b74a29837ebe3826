/* Short hashes that tell whether two things are the same. */
#pragma once

#include <glib.h>

GChecksum *digest_new(void);

/* Adds one field, which may be NULL, so that no two lists of fields run together into the same bytes. */
void digest_add(GChecksum *digest, const char *text);

char *digest_finish(GChecksum *digest);
char *digest_of_text(const char *text);

/* NULL if the file cannot be read. */
char *digest_of_file(const char *path);
