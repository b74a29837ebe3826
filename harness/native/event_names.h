/* The names that processors' manuals give their events, as libpfm4 knows them. */
#pragma once

#include "parsers/model/error.h"

/* What event_find() takes for @name, such as "L2_RQSTS:MISS". */
char *event_names_encode(const char *name, GError **error);

/* Adds to @names (char *) every event of this machine's cores, once for each unit mask. */
void event_names_list(GPtrArray *names);
