/* Runs a benchmark to learn what each of its functions costs: simulated, sampled, or under probes. */
#pragma once

#include "harness/measure/trial.h"
#include "harness/native/probe.h"
#include "harness/native/sampler.h"

enum graph_wish { GRAPH_NEVER, GRAPH_FOR_CALLS, GRAPH_ALWAYS };

struct profile_plan {
    enum profile_detail detail;
    enum graph_wish graph;      /* GRAPH_FOR_CALLS: only if the engine does not count calls itself */
    bool graph_of_instructions; /* nothing else is wanted of Callgrind, which is then several times faster */
    const char *keep;           /* a folder for the raw profiles, or NULL */
};

/* One benchmark on one side. It has a trial of its own, so that no failure here can change a verdict. */
struct subject {
    struct trial *trial; /* failures, causes of varying counts and the output's hash go into its result */
    const char *role;    /* "old" or "new" */
    struct profile_plan plan;
    struct profile *counts; /* the sum over all processes, from the chosen engine */
    struct profile *graph;  /* the same from Callgrind; NULL if not wanted, or if @counts are Callgrind's */
    char *graph_refusal;
    struct sampling *sampling;
    struct probe *probe;
    GError *probe_refusal;
};

typedef struct subject subject;

/* For the benchmark and in the world of @trial, whose side is built. */
struct subject *subject_new(const struct trial *trial, const char *role, const struct profile_plan *plan);
void subject_free(struct subject *subject);

/* Fills the counts and graphs of @subjects, in parallel. */
void subjects_simulate(GPtrArray *subjects);

/* Called after each pair of native runs. */
typedef void pair_listener(struct subject *const pair[2], void *data);

/* Samples the two in turn, until their functions' times are known well or the budget is spent. */
void pair_sample(struct subject *const pair[2], pair_listener *listen, void *data);

/* Likewise with probes on @function. A side on which they cannot be set is left with a refusal, and does not run. */
void pair_probe(struct subject *const pair[2], const char *function, pair_listener *listen, void *data);
