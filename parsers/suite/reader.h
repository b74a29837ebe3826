#pragma once

#include "parsers/model/error.h"
#include "parsers/model/suite.h"

/* Errors start with @name and the line. @text has a NUL after its @length bytes. */
struct suite *suite_parse(const char *name, const char *text, size_t length, GError **error);

/* The same for a suite from a commit or a journal, which nobody can correct: any bare threshold is a percentage. */
struct suite *suite_parse_stored(const char *name, const char *text, size_t length, GError **error);

struct suite *suite_read(const char *path, const char *name, GError **error);
