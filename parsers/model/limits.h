/* The absolute limits that a user set, as fields from a metric's name to an amount such as "200MiB". */
#pragma once

#include "parsers/model/error.h"
#include "parsers/model/fields.h"

/* Checks what the user typed and stores it under the metric's proper name. An @amount of "off" is stored too. */
bool limits_set(GTree *limits, const char *metric, const char *amount, GError **error);

/* In the metric's unit; INFINITY if there is none. */
double limits_get(GTree *limits, const char *metric);
