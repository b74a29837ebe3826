/* The times of files from before the run. Most have one date, so that no checkout or installation differs from another.
 */
#pragma once

#include "harness/tally/world/view.h"

#define OLD_FILES_TIME (1000000000LL * SECOND)

/* Call once the stack has its final layout. */
void times_start(void);

/* Whether this program is shown the real times of files in @place. */
Bool times_are_real(enum inode_place place);

/* The program has opened the real file @path for reading, as @fd. Returns how it uses it, for the manifest. */
const HChar *times_after_open(Int fd, Int flags, const HChar *path);
