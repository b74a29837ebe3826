/* A trailer speaks for its own commit's change, so it goes when that is reverted. */
#pragma once

#include "harness/git/repository.h"

/*
 * Blanks out, in the messages of @log (struct commit, as from repository_log()), whatever a later commit in it reverted
 * for good. Each commit that loses a trailer adds a line (char *) to @remarks, unless that is NULL.
 */
void log_forget_reverted(GPtrArray *log, GPtrArray *remarks);
