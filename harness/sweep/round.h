/* Has an executor run a list of jobs, until the journal has them all. */
#ifndef HARNESS_SWEEP_ROUND_H
#define HARNESS_SWEEP_ROUND_H

#include "harness/sweep/journal.h"

#define ROUND_ATTEMPTS 3

struct round;

/* It starts tasks. Task I of N runs the jobs I, I + N, I + 2N... of the journal's round. */
struct executor {
    const char *name;
    bool many_machines;

    /* Ends the tasks that a killed driver left behind; NULL if they end with it. */
    bool (*recover)(const struct journal *journal, GError **error);

    /* Returns with no task left, when all have ended or round_goes_on() says to stop. Sets round->tasks. */
    bool (*run)(struct round *round, GError **error);
};

extern const struct executor local_executor, slurm_executor;

struct round {
    const struct executor *executor;
    const struct journal *journal;
    const char *suite_text;
    char **command;           /* starts a task, when followed by "I/N" or "I/N,SEAT/SEATS" */
    char **submit_options;    /* the user's, for the executor; may be NULL */
    unsigned width;           /* tasks at a time on this machine */
    gint64 last_start, limit; /* in monotonic time: no task starts after one, and none runs after the other */
    const char *phase;
    void (*progress)(const char *phase, const char *subject, double done, unsigned total);
    void (*lost)(const GPtrArray *jobs, const char *first_log_tail, bool for_good);

    /* Of the attempt under way. */
    GPtrArray *jobs;
    GPtrArray *keys;
    unsigned tasks, total;
};

/* Adds to *@unfinished the jobs that were lost for good or found no time. */
bool round_run(struct round *round, const GPtrArray *jobs, unsigned *unfinished, GError **error);

/* For executors. Shows progress; false once all jobs are finished, time is up or a signal has come. */
bool round_goes_on(const struct round *round);
bool round_may_start(const struct round *round);

/* For executors. Sleeps, but not past the limit, a signal, or @descriptor (if not -1) becoming readable. */
void round_wait(const struct round *round, int descriptor, double seconds);

#endif
