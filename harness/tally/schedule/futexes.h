/* Priority-inheritance and robust futexes hold their owner's id. The kernel does not know ours, so we do its part. */
#pragma once

/* Marks the robust mutexes that the exiting thread still holds, and wakes their waiters. */
void futexes_end_thread(void);
