/* Calls that make, change or remove files. Under the seal each is checked as the kernel would check it on the real
 * files, and then sent to the mirror. */
#pragma once

#include "harness/tally/run/call.h"
#include "harness/tally/world/view.h"

/* Gives the call, as its argument @position, the path at which the kernel finds @entry. */
void changes_divert(struct call *call, UInt position, const struct entry *entry);

/* These return minus errno if the program may not do so. They stop the run at what is not the run's own to change. */
Word changes_open(struct call *call, struct entry *entry, Int flags);
Word changes_create(struct call *call, struct entry *entry);
Word changes_write(struct entry *entry, Bool keep_content);
Word changes_own(const struct entry *entry);

/* After a call that changed folders: sets their times. */
void changes_touch_folders(struct call *call);
