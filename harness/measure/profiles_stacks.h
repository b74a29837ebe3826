/* The half of profiles.h that reads and keeps the stacks that tally wrote. */
#pragma once

#include "harness/measure/profiles.h"

/* While the subject's trial is open, since a hook may have made its programs and may remove them. */
bool subject_read_stacks(struct subject *subject, const GString *files, GError **error);

/* Writes the contexts of the benchmark's own row for KCachegrind, or without @calls for cg_annotate. */
bool subject_keep_stacks(const struct subject *subject, const char *path, bool calls, GError **error);
