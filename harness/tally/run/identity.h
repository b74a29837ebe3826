/* Process and thread ids, numbered in order of creation from above the kernel's highest, so that neither kind of id
 * can be taken for the other. Without the seal they are the real ones. */
#pragma once

#include "harness/tally/run/run.h"

struct task *identity_add_task(void);

/* NULL for a process outside the run. */
struct task *identity_find(Int real_id);

Int identity_of(const struct task *task);
Int identity_of_this_thread(void);
Bool identity_is_pinned(Long id);

/* Stops a sealed run unless @id, as kill() takes it, names processes of the run alone. */
void identity_require_own(Long id);

/* Each returns other ids unchanged. A negative id, which names a group, stays negative. */
Int identity_to_real(Int id);
Int identity_from_real(Int real_id);

/* Pins the sender or child named in the siginfo_t at @information. */
void identity_pin_signal(Addr information);
