/* The steps that sweep and merge share. */
#pragma once

#include "harness/app/sweep/jobs.h"
#include "harness/app/sweep/plan.h"

struct driver {
    const struct context *context;
    const struct sweep_request *request;
    struct sweep *sweep;
    const struct repository *repository;
    struct sweep_plan plan;
    struct journal *journal; /* after driver_start() */
    struct round round;
    gint64 started;
    GHashTable *finished;     /* the job_key() of each job whose results it has stored */
    unsigned ran, unfinished; /* jobs */
    bool incomplete;          /* for another reason than unfinished jobs */
};

/* Plans all but the commits. It writes nothing. */
struct driver *driver_new(const struct context *context, const struct sweep_request *request, GError **error);
void driver_free(struct driver *driver);
DEFINE_AUTOPTR(driver)

char *driver_journal_folder(const struct driver *driver);

/* Takes the journal, and stores what an earlier sweep left in it. */
bool driver_start(struct driver *driver, GError **error);

/* Those of @jobs, still theirs, that the notes lack. */
GPtrArray *driver_missing(struct driver *driver, const GPtrArray *jobs, GError **error);

/* Runs what is missing of @jobs and stores the results. None starts once @share of the budget is spent. */
bool driver_run(struct driver *driver, const char *phase, const GPtrArray *jobs, double share, GError **error);

/* Narrows and confirms steps until there is nothing left to ask. */
bool driver_follow_up(struct driver *driver, GError **error);

/* Each shows its report. A shard has no page, since it cannot see steps. */
enum overall driver_report(struct driver *driver, GError **error);
enum overall driver_report_shard(struct driver *driver, const GPtrArray *jobs, GError **error);
bool driver_report_plan(struct driver *driver, const GPtrArray *jobs, GError **error);
