/* Words for how a command ended. */
#pragma once

#include "harness/process/launcher.h"

/* Such as "exited with status 2" or "was killed by SIGSEGV (Segmentation fault)". */
char *ending_describe(const struct launch *launch, const struct outcome *outcome);

/* The last lines of a file, or NULL if it has none. Secrets are masked, those of @passed too; see secrets.h. */
char *file_tail(const char *path, GTree *passed);
