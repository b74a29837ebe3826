/* Numbers with units, as people type them. */
#pragma once

#include "parsers/model/error.h"

/* "5", "5%" and "5 %" all give 0.05. */
bool percent_parse(const char *text, double *fraction, GError **error);

/* "90", "90s", "1m30s", "1.5 h", "250ms". The result is positive. */
bool duration_parse(const char *text, double *seconds, GError **error);

/* From "32K,8,64" to "32768,8,64": size, ways and line size, as Valgrind takes them. */
char *cache_parse(const char *text, GError **error);
