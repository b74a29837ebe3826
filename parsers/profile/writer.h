#pragma once

#include "parsers/model/contexts.h"

/* Settled @contexts in Callgrind's format, or without @calls in Cachegrind's. Inlined functions count as called. */
GString *contexts_to_text(const struct contexts *contexts, const char *command, bool calls);
