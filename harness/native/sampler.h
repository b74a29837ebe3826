/* Where native runs spend their CPU time: perf_event samples stacks, libunwind walks them and libdw names them. */
#pragma once

#include "harness/process/launcher.h"
#include "parsers/model/contexts.h"

/*
 * The cost columns of a sampled profile, each a sum over all runs. A function's inclusive columns count a sample
 * once, however deep the recursion. A time that rests on n samples has a relative error of about 1 / sqrt(n).
 */
enum { SAMPLED_COUNT, SAMPLED_NS, SAMPLED_INCLUSIVE_COUNT, SAMPLED_INCLUSIVE_NS, SAMPLED_COLUMNS };

#define SAMPLED_STACK_EVENT "cpu_ns"

/* The object and function that stand for all time in the kernel. */
#define SAMPLED_KERNEL "[kernel]"

struct sampling {
    /*
     * Functions have the real path of their object and their symbol as it is, mangled; PROFILE_UNKNOWN if there is
     * none. Calls have the first two columns and a count of 0. There are no files or lines.
     */
    struct profile *profile;
    struct contexts
        *contexts;     /* the same samples by stack and line, in the one column SAMPLED_STACK_EVENT; not settled */
    bool keeps_stacks; /* for the caller to set; without it the contexts stay empty */
    const char *event; /* "cycles", or "cpu-clock" without a PMU */
    bool user_only;    /* time in the kernel may not be sampled, and is left out */
    unsigned runs;
    uint64_t lost; /* samples that the kernel dropped; the others' times are scaled up to make up for them */
    uint64_t cut;  /* samples whose stack could not be followed to its end, so outer callers miss them */
};

struct sampling *sampling_new(void);
void sampling_free(struct sampling *sampling);
DEFINE_AUTOPTR(sampling)

/*
 * Like launcher_run(), and adds the samples of all the run's processes and threads: about 4,000 for each second of
 * CPU time. If perf_event is refused, fails with ERROR_MEASUREMENT and the reason.
 */
bool sampling_run(struct sampling *sampling, struct launcher *launcher, const struct launch *launch,
                  struct outcome *outcome, GError **error);
