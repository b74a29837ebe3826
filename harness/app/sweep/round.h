/* Has an executor run a list of jobs, until the journal has them all. */
#pragma once

#include "harness/app/context.h"
#include "harness/store/journal.h"

#define ROUND_ATTEMPTS 3

/* Slurm's default MaxArraySize is 1001. It also keeps the journal small, which every task reads. */
#define ROUND_MAX_JOBS 1000

/* Tasks find their settings here. They may hold secrets, which the journal and the list of processes would show. */
#define TASK_VARIABLE "BENCHGRIND_TASK"

struct round;

/* It starts tasks. Task I runs job I of the journal's round. */
struct scheduler {
    const char *name;
    bool many_machines;

    /* Ends the tasks that a killed driver left behind; NULL if they end with it. */
    bool (*recover)(const struct journal *journal, GError **error);

    /* Returns with no task left, when all have ended or round_goes_on() says to stop. */
    bool (*run)(struct round *round, GError **error);
};

extern const struct scheduler local_executor, slurm_executor;

struct round {
    const struct scheduler *executor;
    const struct journal *journal;
    const char *suite_text;
    char **command;           /* starts a task, when followed by "I" or "I,SEAT/SEATS" */
    char *settings;           /* for TASK_VARIABLE */
    char **submit_options;    /* the user's, for the executor; may be NULL */
    unsigned width;           /* tasks at a time on this machine */
    gint64 last_start, limit; /* in monotonic time: no task starts after one, and none runs after the other */
    const char *phase;
    const struct context *context; /* for progress and messages */

    /* Of the attempt under way. */
    GPtrArray *jobs;
    GPtrArray *keys;
    unsigned end, total; /* for progress: the jobs up to the end of this round, and those of all rounds */
};

/* Runs up to ROUND_MAX_JOBS of @jobs, from @start on. Adds to *@unfinished those lost for good or short of time. */
bool round_run(struct round *round, const GPtrArray *jobs, unsigned start, unsigned *unfinished, GError **error);

/* For executors. Shows progress; false once all jobs are finished, time is up or a signal has come. */
bool round_goes_on(const struct round *round);
bool round_may_start(const struct round *round);

/* For executors. Sleeps, but not past the limit, a signal, or @descriptor (if not -1) becoming readable. */
void round_wait(const struct round *round, int descriptor, double seconds);
