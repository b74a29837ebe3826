/* Runs commands through a small helper process, so that our own size and threads never show in a measurement. */
#pragma once

#include "harness/process/mounts.h"
#include "parsers/model/error.h"
#include "parsers/model/results.h"

/* Paths are as the command sees them. */
struct launch {
    const char *program; /* absolute; PATH is not searched */
    char **arguments;
    char **environment;
    const char *directory;
    const char *input;  /* NULL for /dev/null */
    const char *output; /* created or emptied before the clock starts */
    const char *errors; /* may equal @output */
    double timeout;     /* seconds; 0 for none */
    double linger;      /* how long descendants may outlive the command; they are part of the run until they end */
    bool keep_children; /* instead leave them running until launcher_free(), as a set-up script's server needs */
    bool fixed_limits;  /* the same resource limits and umask for every caller, in later runs too */
    bool steady;        /* for simulations: no address randomisation, and SCHED_BATCH */
    int cpu;            /* the one CPU to run on, or -1 */
    bool count_events;  /* attach perf_event counters */
    char **events;      /* which, by perf's names; NULL for the usual ones. See harness/process/events/events.h */

    /*
     * How many runs like this one are sure to be asked for in a row, this one included, while they exit with 0; or 0.
     * Short ones are then made ahead, which saves two wakings each. Only the last one's output is there to be read.
     */
    unsigned series;
};

enum ending { ENDED_EXIT, ENDED_SIGNAL, ENDED_TIMEOUT, ENDED_OUTLIVED };

struct outcome {
    enum ending ending;
    int code;       /* the exit status or the signal */
    double seconds; /* wall time */
    double user_seconds, system_seconds;
    char *backtrace; /* after a timeout, where each process stood; not for a steady run, whose stacks are Valgrind's */
    bool randomised; /* a steady run was refused personality(), so its addresses were random after all */
};

typedef struct launcher launcher;
void outcome_clear(struct outcome *outcome);
DEFINE_AUTO(outcome)

/* NULL if this user may make the namespaces that mounts need, else why not. Probes once. */
const char *launcher_namespaces_refused(void);

/* With NULL @mounts there is no namespace. A launcher serves one thread at a time; several may run at once. */
struct launcher *launcher_new(const struct mounts *mounts, GError **error);

/* Ends every process that is left. They also end if we are killed. */
void launcher_free(struct launcher *launcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(launcher, launcher_free)

/*
 * Runs the command in a group of its own, with no terminal, default signals and descriptors 0 to 2 only. Fails with
 * ERROR_MEASUREMENT if it could not start and with ERROR_INTERRUPTED after Ctrl-C; how it ended is no error.
 */
bool launcher_run(struct launcher *launcher, const struct launch *launch, struct outcome *outcome, GError **error);

/* Has the next run start a new helper process, which inherits from the thread that makes that run. */
void launcher_renew(struct launcher *launcher);

/* The ids, as pid_t, of the processes that runs with keep_children have left. */
GArray *launcher_kept(const struct launcher *launcher);

/* What the last run measured, with the names of the @events that it counted, or NULL. */
const struct reply *launcher_reply(const struct launcher *launcher, char *const **events);

/* Where a path that commands see lies for us. */
char *launcher_real_path(const struct launcher *launcher, const char *path);

/* Watches one run from outside, by what children inherit from their parent: ptrace, or perf events. */
struct observer {
    /* Before the run. @parent will start the command, and does nothing else. May set the descriptor. */
    bool (*attach)(struct observer *observer, pid_t parent, GError **error);
    void (*collect)(void *data); /* during the run, whenever the descriptor is readable */
    void (*finish)(void *data);  /* after the run, however it went, if attach() succeeded */
    int descriptor;
    void *data;
};

/* Like launcher_run(), but keeps no children. */
bool launcher_observe(struct launcher *launcher, const struct launch *launch, struct observer *observer,
                      struct outcome *outcome, GError **error);

/* Runs the command again under ptrace. Returns the stack of the process that crashed, or NULL if none did. */
char *launcher_trace_crash(struct launcher *launcher, const struct launch *launch);
