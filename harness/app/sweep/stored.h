#ifndef HARNESS_APP_SWEEP_STORED_H
#define HARNESS_APP_SWEEP_STORED_H

#include "harness/app/sweep/sweep.h"
#include "harness/store/store.h"

/* See reuse_job(). */
bool job_is_stored(struct sweep *sweep, const struct store *store, const struct job *job, bool *stored, GError **error);

#endif
