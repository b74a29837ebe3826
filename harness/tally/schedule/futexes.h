/* Futexes under the schedule, which never reach the kernel. */
#pragma once

#include "harness/tally/run/call.h"

/* Waits at @word, which may be shared between processes unless the call's flags say otherwise. */
Word futexes_wait(struct call *call, const UInt *word, Long deadline);

/* Wakes one waiter at a word that may be shared. Without the schedule, the kernel does. */
void futexes_wake_one(const UInt *word);
