/* The counts of this process, all threads together, and of its descendants. Only a pinned run has the shared memory
 * through which those report. */
#pragma once

#include "harness/tally/watch/meter.h"

/* Two readings can be compared if the family was held between them. False if too many processes hold theirs. */
Bool family_hold(void);
void family_release(void);

void family_read(struct reading *reading);

/* Passes on what this process has done since the last call, to those of its ancestors that hold their family. */
void family_report(void);

/* In a forked child. */
void family_disown(void);

/* Call whenever the costs have been set to zero. */
void family_reset(void);
