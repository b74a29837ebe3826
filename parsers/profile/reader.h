#pragma once

#include "parsers/model/profile.h"

#define PROFILE_LINE_LIMIT (8 << 20) /* bytes; above Linux's limit on a command line, which "cmd:" repeats */
#define PROFILE_EVENT_LIMIT 64

/* Each level adds to the one before. Functions come with their call edges. */
enum profile_detail { PROFILE_TOTALS, PROFILE_FUNCTIONS, PROFILE_LINES };

/*
 * Reads a Cachegrind or Callgrind file or pipe in one pass, adding up its parts. Memory follows the entries kept.
 * Returns NULL, with the file and line in @error, if it is malformed, cut short or at odds with its own totals.
 */
struct profile *profile_read(const char *path, enum profile_detail detail, GError **error);
