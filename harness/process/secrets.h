/* Keeps the values of variables out of captured output, which ends up in reports, journals and notes. */
#pragma once

#include <glib.h>

/*
 * Replaces each value of the caller's environment or of @passed, which may be NULL, with "[masked NAME]". Short values,
 * paths and well-known variables are left. Returns valid UTF-8 for the bytes from @start on; those before it only
 * serve to find a value that lies across the cut.
 */
char *secrets_mask_from(const char *bytes, size_t size, size_t start, GTree *passed);

/* The same for a whole string. NULL gives NULL. */
char *secrets_mask(const char *text, GTree *passed);

/* No variable is longer, in Linux. */
#define SECRET_BYTES_LIMIT 131072
