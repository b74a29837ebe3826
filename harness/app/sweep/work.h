/* Runs one job in this process. */
#ifndef HARNESS_APP_SWEEP_WORK_H
#define HARNESS_APP_SWEEP_WORK_H

#include "harness/app/sweep/sweep.h"

/* One of several jobs that share a machine. Each builds and simulates on its own share of the CPUs. */
struct seat {
    unsigned index, count;
};

struct worker {
    struct sweep *sweep;
    struct seat seat;

    /* Times two built sides in pairs: briefly, or for a rerun until there is a verdict. */
    bool (*time_pairs)(const struct job *job, struct side *old, struct side *new, void *data, GError **error);
    void *data;
};

/* The struct results to store; none if the notes have them already. What fails to build or run is a result too. */
GPtrArray *work_on(const struct worker *worker, const struct job *job, GError **error);

#endif
