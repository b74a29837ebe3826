/* Which commits a sweep measures, and its first jobs. */
#pragma once

#include "harness/git/repository.h"
#include "harness/store/job.h"
#include "parsers/model/suite.h"

#define PLAN_DEFAULT_COMMITS 100
#define PLAN_MAX_SHARDS 10000

struct sweep_plan {
    GPtrArray *commits; /* char *: the first-parent line, oldest first, with those that are skipped */
    unsigned every;
    unsigned shard, shards; /* from 1; both 0 for a whole sweep */
    bool counts, samples;
    bool paired; /* each commit is timed against the one before, as no machine sees enough of them for a series */
    bool afresh; /* its first jobs run whatever the notes have */
};

/* @range is "A..B", which includes A as the baseline; "B" for all up to it; or NULL for the newest commits. */
GPtrArray *plan_commits(const struct repository *repository, const char *range, unsigned every, GError **error);

/* Whether the commit at @position is measured before any narrowing. The first and the last are. */
bool plan_includes(const struct sweep_plan *plan, unsigned position);

/* The shard's jobs, coarse to fine: the ends first, so that however early a sweep stops, it spans the range. */
GPtrArray *plan_jobs(const struct sweep_plan *plan, const struct suite *suite);
