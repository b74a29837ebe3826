/* What all jobs of a sweep share, and the sides that a job measures. */
#ifndef HARNESS_APP_SWEEP_SWEEP_H
#define HARNESS_APP_SWEEP_SWEEP_H

#include "harness/git/repository.h"
#include "harness/measure/side.h"
#include "harness/native/passes.h"
#include "harness/store/job.h"

struct sweep {
    char *suite_text;    /* as it was when the sweep began */
    struct suite *suite; /* it gives the variants, and stands in where a commit has no suite */
    GHashTable *builds;  /* from a build command to its results.build */

    /* For the caller to set. All but the passes stay the caller's. */
    const struct repository *repository;
    const char *folder;     /* of the suite file, from the root */
    const char *suite_file; /* from the root; NULL if it lies outside the repository */
    char **globs;
    const struct settings *settings;
    struct passes *passes; /* may be NULL */
    bool retry_failed;
};

typedef struct sweep sweep;

/* A NULL @suite_text is read from @suite_path. */
struct sweep *sweep_new(const char *suite_path, const char *suite_text, GError **error);
void sweep_free(struct sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep, sweep_free)

/* NULL if the suite has none of that name. */
const struct variant *sweep_variant(const struct sweep *sweep, const char *name);

/* Fails if a glob selects nothing of the suite. */
bool sweep_check_globs(const struct sweep *sweep, GError **error);

/* Whether the suite file has changes that are not committed, which no commit's benchmarks follow. */
bool sweep_suite_is_edited(const struct sweep *sweep);

/* A job's sides, with their trials. They point at the settings here. */
struct job_sides {
    struct settings settings;
    struct side *new;
    struct side *old; /* may be NULL; has only the benchmarks that both commits define alike */
};

typedef struct job_sides job_sides;

/* Without @check_out their folders stay empty: they only tell what the job would store. */
struct job_sides *job_sides_open(struct sweep *sweep, const struct job *job, bool check_out, GError **error);
void job_sides_free(struct job_sides *sides);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(job_sides, job_sides_free)

#endif
