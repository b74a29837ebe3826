/* What tally, or the log of a stock engine, says about a run, gathered from the descriptions of all its processes. */
#pragma once

#include "parsers/model/profile.h"

/* The strings belong to the profiles. */
struct certificate {
    bool pinned;          /* in every process */
    bool wrote_files;     /* for real, so the next run may have other inputs */
    bool wrote_bytecode;  /* likewise, but that is no work of the benchmark's own */
    double clock_steered; /* instructions that ran once the program could know how much time had passed */
    bool drew_lots;       /* see valgrind_log_drew_lots() */
    bool alone;           /* see valgrind_log_was_alone() */
    double clock_polls;   /* see valgrind_log_clock_polls() */
    GPtrArray *causes;    /* of varying counts */
};

struct certificate certificate_read(GPtrArray *profiles);
void certificate_clear(struct certificate *certificate);
DEFINE_AUTO(certificate)
