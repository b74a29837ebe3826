#pragma once

#include "parsers/profile/reader.h"

/* Reads @length bytes of @text, or all of it for -1, from a real file. */
struct profile *profile_from_bytes(const char *text, gssize length, enum profile_detail detail, GError **error);

/* Down to lines. Fails the test if @text is refused. */
struct profile *profile_from_text(const char *text);
