/* What all jobs of a sweep share, and the sides that a job measures. */
#pragma once

#include "harness/app/source.h"
#include "harness/app/sweep/request.h"
#include "harness/native/passes.h"
#include "harness/store/store.h"

struct sweep {
    const struct context *context;
    const struct sweep_request *request;
    struct project *project; /* it holds the suite as it was when the sweep began */
    struct settings settings;
    struct passes *passes; /* after sweep_plan_passes(); may be NULL */
};

/* A NULL @suite_text is read from the suite's path. */
struct sweep *sweep_new(const struct context *context, const struct sweep_request *request, const char *suite_text,
                        GError **error);
void sweep_free(struct sweep *sweep);
DEFINE_AUTOPTR(sweep)

bool sweep_plan_passes(struct sweep *sweep, GError **error);

/* A job's sides, with their trials. They point at the settings here. */
struct job_sides {
    struct settings settings;
    struct side *new;
    struct side *old; /* may be NULL; has only the benchmarks that both commits define alike */
};

/* Without @check_out their folders stay empty: they only tell what the job would store. */
struct job_sides *job_sides_open(struct sweep *sweep, const struct job *job, bool check_out, GError **error);
void job_sides_free(struct job_sides *sides);
DEFINE_AUTOPTR(job_sides)
