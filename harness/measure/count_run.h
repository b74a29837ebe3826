/* The counts of one simulation, and the row that several such runs come to. */
#pragma once

#include "harness/simulate/certificate.h"
#include "harness/simulate/engine.h"

struct count_run {
    GPtrArray *rows;      /* struct result: first the whole program or the benchmark's function, then each region */
    int64_t instructions; /* of the whole program */
    double seconds;       /* that the simulation took */
    GPtrArray *profiles;
    struct certificate certificate;
};

/* Fails like simulation_run(). */
struct count_run *count_run_new(struct stage *stage, const struct request *request, GError **error);
void count_run_free(struct count_run *run);
DEFINE_AUTOPTR(count_run)

/* Gives @row the medians, spread and stability over @runs, of its region if it has one. */
void count_runs_summarise(GPtrArray *runs, struct result *row);

/* The row in @rows for the region @name, or for the whole with NULL; NULL if there is none. */
struct result *region_find(GPtrArray *rows, const char *name);
