/* All that a gate wants from the notes. It is gathered by a thread of its own while the sides are built. */
#pragma once

#include "harness/app/gate/drift.h"
#include "harness/measure/settings.h"

struct archive {
    const struct repository *repository;
    const char *remote; /* to fetch from first; may be NULL */
    const char *base;
    const char *folder;        /* the suite's */
    const char *build_command; /* the base's */

    /* After archive_wait(). Notes are only a cache, so trouble with them is a remark and leaves the rest empty. */
    GTree *build;       /* the base's; see toolchain_describe() */
    GPtrArray *entries; /* struct results: those stored for the base */
    GPtrArray *remarks; /* char * */
    struct store *store;
    struct timeline *timeline; /* may be NULL */

    GThread *thread;
};

/* The first fields are set by now, and outlive the archive. @memory, which may be NULL, waits for the fetch. */
void archive_start(struct archive *archive, const struct memory *memory);
void archive_wait(struct archive *archive);
void archive_clear(struct archive *archive);
DEFINE_AUTO(archive)

/* See drift_origins(). NULL if they cannot be had. */
GHashTable *archive_drift_origins(struct archive *archive, const struct results *base, const struct rules *rules);
