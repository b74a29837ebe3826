/* Whether the notes already have what a sweep's jobs would store. It reads many notes at once, and decodes none. */
#pragma once

#include "harness/native/passes.h"
#include "harness/store/job.h"
#include "harness/store/store.h"

/* What a side would store, whatever its commit. Many jobs share one. @globs choose among a framework's rows. */
struct outline *outline_new(const struct results *unmeasured, char **globs);
void outline_free(struct outline *outline);

struct coverage {
    const struct job *job;
    const struct outline *new, *old; /* the old one may be NULL */
    bool covered;                    /* running the job on this machine would add nothing */
};

/* Settles each struct coverage. @passes may be NULL. Unless @retry_failed, a stored failure counts as a result. */
bool store_cover(const struct store *store, GArray *coverages, const struct passes *passes, bool retry_failed,
                 GError **error);
