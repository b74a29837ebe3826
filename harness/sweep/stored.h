/* What the notes already say about a sweep's jobs. */
#ifndef HARNESS_SWEEP_STORED_H
#define HARNESS_SWEEP_STORED_H

#include "harness/app/sweep/sweep.h"
#include "harness/git/notes.h"

/* Sets *@stored to whether running @job on this machine would add nothing. A stored failure counts as a result. */
bool job_is_stored(struct sweep *sweep, const struct notes *notes, const struct job *job, bool *stored, GError **error);

/* A row that failed on a commit, under every build and fingerprint that was tried. */
struct failure {
    unsigned position; /* among the commits */
    char *name, *variant;
};

/* Each struct failure on @commits (char *), in their order. */
GArray *stored_failures(const struct notes *notes, const GPtrArray *commits, GError **error);

/* Calls @visit with each entry on @commits. It may not keep them. */
bool stored_each(const struct notes *notes, const GPtrArray *commits,
                 void (*visit)(const struct results *results, void *data), void *data, GError **error);

#endif
