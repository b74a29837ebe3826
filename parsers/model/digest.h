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

/* Long enough that nobody can make two contents with one. */
#define STRONG_DIGEST_DIGITS 40
char *strong_digest_finish(GChecksum *digest);
char *strong_digest_of(const char *bytes, size_t size);
