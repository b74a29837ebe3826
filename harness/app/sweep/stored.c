#include "harness/app/sweep/stored.h"

#include "harness/store/reuse.h"

bool job_is_stored(struct sweep *sweep, const struct store *store, const struct job *job, bool *stored, GError **error)
{
    *stored = false;
    if (job->afresh || !store_has(store, job->commit))
        return true;
    g_autoptr(job_sides) sides = job_sides_open(sweep, job, false, error);
    if (!sides)
        return false;
    struct job_outline outline = {job, sides->old ? sides->old->results : NULL, sides->new->results, sweep->passes,
                                  sweep->retry_failed};
    return reuse_job(store, &outline, stored, error);
}
