#pragma once

#include "parsers/model/error.h"

/* Reads a file or pipe whole, without its UTF-8 byte order mark. Refuses one of more than @limit bytes. */
char *text_file_read(const char *path, size_t limit, size_t *length, GError **error);
