#pragma once

#include "harness/app/sweep/jobs.h"

/* Those of @jobs, still theirs, that would add something to the notes as they are now, if they ran on this machine. */
GPtrArray *jobs_not_stored(struct sweep *sweep, const GPtrArray *jobs, GError **error);
