/* The jobs that a sweep's results call for: narrowing steps down to one commit, and checking them. */
#pragma once

#include "harness/app/sweep/plan.h"

enum clue_kind { CLUE_COUNTS, CLUE_SUSPECTED_TIME, CLUE_CONFIRMED_TIME, CLUE_OTHER_LIBRARIES, CLUE_DRIFT };

/* A step or a drift in one row, or a break between counts that were taken with different code from outside the
 * checkout. */
struct clue {
    const char *name, *variant;
    enum clue_kind kind;
    unsigned from, to; /* positions among the plan's commits */
    unsigned reruns;   /* how often the two have been timed in pairs */
    bool undrawn;      /* it may be luck, and further draws would tell */
};

struct follower {
    const struct sweep_plan *plan;
    unsigned reruns;   /* how often a step in time is to be timed in pairs, each time from new builds */
    GHashTable *asked; /* starts as NULL */
};

/* Takes struct clue and struct failure items. It never asks for the same thing twice, so calls end in no jobs. */
GPtrArray *follower_next(struct follower *follower, const GArray *clues, const GArray *failures);

void follower_clear(struct follower *follower);
DEFINE_AUTO(follower)
