/* Elapsed time on the model machine. The pinned clock is the same whatever is simulated, so it lacks the stalls. It
 * also has what is not the benchmark's: a server's client, and slow reads of the clock. So each thread has a path
 * beside its time, which its work and its sleeps make longer. A thread that waited for another takes the longer of
 * their paths. */
#pragma once

#include "harness/tally/count/estimate.h"

struct path;

/* Nanoseconds. The second and third are parts of the first. The last adds up the waits of all threads. */
enum elapsed { ELAPSED_ALL, ELAPSED_SLEEP, ELAPSED_DISK, ELAPSED_LOCKS, ELAPSED_COUNT };

/* For the running thread, since the run began or its server was ready. All zero without the schedule. */
void elapsed_read(ULong times[ELAPSED_COUNT]);

/* The same for the thread that ran before, as it stopped. */
void elapsed_read_previous(ULong times[ELAPSED_COUNT]);
void elapsed_note_pause(void);

/* The running thread waited for @length, behind @other unless that is NULL. */
void elapsed_note_wait(enum wait_kind kind, Long length, const struct path *other);

/* The running thread ends. Its path still counts, even if none had to wait for it. */
void elapsed_note_end(void);
void elapsed_join_ended(void);

void elapsed_restart(void);

/* Writes " est_wall_ns=1" and so on, or nothing if the time is not known. Needs room for 40 bytes each. */
void elapsed_format(const ULong times[ELAPSED_COUNT], HChar *text);
