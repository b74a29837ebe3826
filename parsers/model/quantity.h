/* Numbers with units, as people type them. */
#pragma once

#include "parsers/model/metric.h"

/* "5", "5%" and "5 %" all give 0.05. */
bool percent_parse(const char *text, double *fraction, GError **error);

/* "90", "90s", "1m30s", "1.5 h", "250ms". The result is positive. */
bool duration_parse(const char *text, double *seconds, GError **error);

/* "200MiB", "1.5 GB", "50ms", "3M" or a bare number, which is in @unit itself. The result is 0 or more. */
bool amount_parse(const char *text, enum metric_unit unit, double *amount, GError **error);

/* From "32K,8,64" to "32768,8,64": size, ways and line size, as Valgrind takes them. */
char *cache_parse(const char *text, GError **error);
