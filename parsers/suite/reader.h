#ifndef PARSERS_SUITE_READER_H
#define PARSERS_SUITE_READER_H

#include "parsers/model/error.h"
#include "parsers/model/suite.h"

/* Errors start with @name and the line. @text has a NUL after its @length bytes. */
struct suite *suite_parse(const char *name, const char *text, size_t length, GError **error);

struct suite *suite_read(const char *path, const char *name, GError **error);

#endif
