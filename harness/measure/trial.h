/* One benchmark on one side, on its way to a result. */
#pragma once

#include "harness/measure/side.h"

/* Nanoseconds for one iteration; NAN where unknown. */
struct case_time {
    double wall_ns, cpu_ns;
    guint64 iterations;
};

struct trial {
    struct side *side;
    const struct benchmark *benchmark;
    struct result *result;           /* owned by the side's results */
    const struct last_run *last_run; /* while the trial is open */
    struct stage *stage;             /* likewise, for the executor */
    GPtrArray *runs;                 /* struct count_run: each simulation so far */
    GPtrArray *regions;              /* struct result, owned by the side's results too */
    GPtrArray *wanted_regions;       /* char *: globs that some region has to match */
    char *program;                   /* its real path, once it has run */
    bool uncountable;
    bool timed;
    unsigned series; /* of the next native run; see struct launch */

    /* See redraw.h. */
    unsigned draws, draws_wanted;
    double draw_seconds;

    /* See worlds.h. */
    enum world world;
    char *world_cause; /* why it is not pinned */
    bool native_run_due, alone;
    char *simulated_failure, *simulated_stderr; /* the row's, unless the native run that is due fails too */
    double native_seconds;                      /* that a native run took, once one has shown that it does not hang */
    double outlasted_seconds;                   /* how long a simulation had run when it was ended for that */

    /* Of a framework's case. See case_counts.h, crew.h and case_samples.h. */
    struct trial *partner;      /* on the other side; may be NULL */
    unsigned wanted_iterations; /* the partner's, once it follows those */
    double stretch;             /* of the time that it is then given */
    unsigned mode;              /* see struct attempt */
    struct crew *crew;          /* may be NULL */
    GPtrArray *shared_counts;   /* struct shared_count */
    GArray *waiting_times;      /* struct case_time */
    struct case_time last_time;
    char **last_events;
    bool awaits_count, is_being_timed, times_alone;
};

struct trial *trial_new(struct side *side, const struct benchmark *benchmark);
void trial_free(struct trial *trial);

/* Forgets what was counted, and any failure. */
void trial_restart(struct trial *trial);

/* Whether it has counts, its own or reused ones. */
bool trial_is_counted(const struct trial *trial);

/* Whether nothing has failed so far. */
bool trial_alive(const struct trial *trial);

/* Runs setup; a failure fails the row. Follow it with trial_close() even so. */
bool trial_open(struct trial *trial);

/* Runs cleanup, if the trial is open. A failure there fails the row. */
void trial_close(struct trial *trial);

/* Runs the benchmark natively, once, counting @events or the usual ones. A failure fails the row. */
bool trial_run(struct trial *trial, char **events);

/* Fails the row because of @problem, unless that is an interruption, which leaves it unfinished. */
void trial_fail(struct trial *trial, const GError *problem);

/* For a trial that there is nothing to compare with. */
void trial_set_unmeasured(struct trial *trial);

/* Marks ALL_COUNTS or ALL_SAMPLES as missing until they are complete, so that an interruption never reads as a pass. */
void trial_set_pending(struct trial *trial, const char *kind, bool pending);
