/* The steps that sweep and merge share. */
#ifndef HARNESS_CLI_SWEEP_DRIVER_H
#define HARNESS_CLI_SWEEP_DRIVER_H

#include "harness/app/sweep/plan.h"
#include "harness/app/sweep/round.h"
#include "harness/app/sweep/sweep.h"
#include "harness/cli/project.h"

/* The end of both commands' own_options. */
#define DRIVER_OPTIONS                                                                                                 \
    {"budget", 0, "DURATION", "Stop by then; the next sweep goes on from there"},                                      \
        {"build-timeout", 0, "DURATION", "The limit for one build (default 4h)"},                                      \
        {"executor", 0, "NAME", "Where jobs run: local (default) or slurm"},                                           \
        {"sbatch", 0, "OPTION", "Give this to sbatch, such as --sbatch=--partition=perf; repeatable"},                 \
        {"reruns", 0, "N", "Paired runs behind each step in time (default 1; 3 after shards or on Slurm)"},            \
        {"retry-failed", 0, NULL, "Measure again what is stored as failed"},                                           \
        {"journal", 0, "FOLDER", "Keep finished jobs here until they are in the notes"}, {0},

struct driver {
    struct options *options;
    struct project *project;
    struct sweep *sweep;
    struct sweep_plan plan;
    struct journal *journal; /* after driver_start() */
    struct round round;
    gint64 started;
    unsigned reruns;          /* 0 for the default */
    unsigned ran, unfinished; /* jobs */
    bool incomplete;          /* for another reason than unfinished jobs */
};

typedef struct driver driver;

/* Reads the options, and plans all but the commits and the shard. It writes nothing. */
struct driver *driver_new(struct options *options, GError **error);
void driver_free(struct driver *driver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(driver, driver_free)

char *driver_journal_folder(const struct driver *driver);

/* Takes the journal, and stores what an earlier sweep left in it. */
bool driver_start(struct driver *driver, GError **error);

/* Those of @jobs, still theirs, that the notes lack. */
GPtrArray *driver_missing(struct driver *driver, const GPtrArray *jobs, GError **error);

/* Runs what is missing of @jobs and stores the results. None starts once @share of the budget is spent. */
bool driver_run(struct driver *driver, const char *phase, const GPtrArray *jobs, double share, GError **error);

/* Narrows and confirms steps until there is nothing left to ask. */
bool driver_follow_up(struct driver *driver, GError **error);

/* Each writes the reports, and returns the exit status. A shard has no page, since it cannot see steps. */
int driver_report(struct driver *driver, GError **error);
int driver_report_shard(struct driver *driver, const GPtrArray *jobs, GError **error);

bool sweep_print_plan(struct driver *driver, const GPtrArray *jobs, GError **error);

/* The sweep that the options describe, without passes. @project is NULL after an error. */
struct sweep *sweep_from_options(struct options *options, const struct project *project, const char *suite_text,
                                 GError **error);
bool sweep_plan_passes(const struct options *options, struct sweep *sweep, GError **error);

/* What a process that an executor started does. */
bool sweep_run_task(struct options *options, GError **error);

#endif
