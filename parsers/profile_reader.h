#ifndef PARSERS_PROFILE_READER_H
#define PARSERS_PROFILE_READER_H

#include "parsers/model/profile.h"

enum profile_detail { PROFILE_TOTALS, PROFILE_FUNCTIONS, PROFILE_LINES };

/* Reads a Cachegrind or Callgrind file. Returns NULL, with the file and line in @error, if it is cut short. */
struct profile *profile_read(const char *path, enum profile_detail detail, GError **error);

#endif
