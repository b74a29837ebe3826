/* Runs one job in this process. */
#pragma once

#include "harness/app/sweep/jobs.h"

/* One of several jobs that share a machine. Each builds and simulates on its own share of the CPUs. */
struct seat {
    unsigned index, count;
};

/* The struct results to store; none if the notes have them already. What fails to build or run is a result too. */
GPtrArray *work_on(struct sweep *sweep, struct seat seat, const struct job *job, GError **error);
