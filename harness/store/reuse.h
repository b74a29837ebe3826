/* Whether a stored row may be used in place of measuring. Each use has a rule of its own, and all of them are here. */
#pragma once

#include "compare/verdict/comparison.h"
#include "harness/native/passes.h"
#include "harness/store/job.h"
#include "harness/store/store.h"

/* For a gate's base: the one of @entries (struct results) that was made alike, or else NULL and a *@reason. */
struct results *reuse_base_entry(const GPtrArray *entries, GTree *fingerprint, GTree *build, char **reason);

/* NULL if @stored, a row of that entry or NULL, can stand in for the base's row beside @head. */
const char *reuse_base_objection(const struct result *stored, const struct result *head, const struct rules *rules);

/* For drift: whether a counted row with these hashes, of the same fingerprint and build, can be @head's origin. */
bool reuse_as_origin(const char *definition, const char *outside, const struct result *head);

/* For a sweep: what a job would store. */
struct job_outline {
    const struct job *job;
    const struct results *old, *new; /* unmeasured; the old one may be NULL */
    const struct passes *passes;     /* may be NULL */
    bool retry_failed;               /* otherwise a stored failure counts as a result */
};

/* Sets *@stored to whether running the job on this machine would add nothing. */
bool reuse_job(const struct store *store, const struct job_outline *outline, bool *stored, GError **error);

/* For bisecting: the counts of all rows of @wanted, under its thresholds. NULL if any is missing or cannot be read. */
struct results *reuse_counts(const struct store *store, const struct results *wanted);
