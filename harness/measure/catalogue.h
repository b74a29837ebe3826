/* What a benchmark with a framework turns out to hold on one side, once that is built. */
#pragma once

#include "harness/frameworks/framework.h"
#include "harness/measure/trial.h"

struct catalogue {
    const struct framework *framework;
    struct scratch *products; /* NULL without a compilation */
    GPtrArray *programs;      /* struct program */
    GPtrArray *cases;         /* struct bench_case */
    GPtrArray *benchmarks;    /* struct benchmark: one for each case */
};

/* Compiles and discovers what the side's globs may select. A failure fails the row of @trial. The side owns it. */
struct catalogue *catalogue_new(struct trial *trial);
void catalogue_free(struct catalogue *catalogue);

/* Gives a new stage what the compilation made. */
bool catalogue_furnish(const struct catalogue *catalogue, const struct stage *stage, GError **error);
