/* Runs a benchmark to learn what each of its functions costs: simulated, sampled, or under probes. */
#pragma once

#include "harness/measure/trial.h"
#include "harness/native/probe.h"
#include "harness/native/sampler.h"
#include "parsers/profile/stacks.h"

#include <stdatomic.h>

struct profile_plan {
    const GPtrArray *scopes; /* char *: see scope_of_row(); NULL for all rows */
    const char *keep;        /* a folder for profiles in Valgrind's formats, or NULL */
};

/* The part of a run that a row counts. @region is NULL for the benchmark's own row. */
char *scope_of_row(const struct benchmark *benchmark, const char *region);

/* One benchmark on one side. It has a trial of its own, so that no failure here can change a verdict. */
struct subject {
    struct trial *trial; /* failures, causes of varying counts and the output's hash go into its result */
    const char *role;    /* "old" or "new" */
    struct profile_plan plan;
    GHashTable *scopes;     /* from tally: see stacks_read() */
    struct profile *counts; /* from another engine: the sum over all processes */
    unsigned runtimes;      /* see struct stacks_wish */
    bool samples_stacks;    /* for the caller to set */
    struct sampling *sampling;
    struct probe *probe;
    GError *probe_refusal;
};

typedef struct subject subject;

/* For the benchmark and in the world of @trial, whose side is built. */
struct subject *subject_new(const struct trial *trial, const char *role, const struct profile_plan *plan);
void subject_free(struct subject *subject);

static inline bool subject_is_counted(const struct subject *subject)
{
    return subject->scopes || subject->counts;
}

struct progress {
    atomic_uint done;
    unsigned total;
};

/* Fills the scopes or the counts of @subjects, in parallel. */
void subjects_simulate(GPtrArray *subjects, struct progress *progress);

/* Called after each pair of native runs. */
typedef void pair_listener(struct subject *const pair[2], void *data);

/* Samples the two in turn, until their functions' times are known well or the budget is spent. */
void pair_sample(struct subject *const pair[2], pair_listener *listen, void *data);

/* Likewise with probes on @function. A side on which they cannot be set is left with a refusal, and does not run. */
void pair_probe(struct subject *const pair[2], const char *function, pair_listener *listen, void *data);
