/* The Valgrind tools that can count, behind one interface. */
#pragma once

#include "harness/process/stage.h"
#include "harness/simulate/stacks_wish.h"
#include "harness/simulate/valgrind.h"
#include "parsers/profile/reader.h"

/* In the private folder, for all that an engine writes. */
#define COUNTS_FOLDER "counts"

enum simulated { SIMULATE_NONE = 0, SIMULATE_CACHE = 1, SIMULATE_BRANCH = 2, SIMULATE_ALL = 3 };

/* From the most pinned to the most real. The stock engines know only the last, whatever is asked. */
enum world {
    WORLD_PINNED, /* and so sealed: what it writes is thrown away, and it reaches nothing outside */
    WORLD_SEALED, /* with the real clock, file times and entropy */
    WORLD_REAL,
};

/* What ${PORT} is in every simulation. tally gives the server a free one in its place. */
#define SIMULATED_PORT 60999

/* One run under an engine. */
struct request {
    const struct engine *engine;
    const struct valgrind *valgrind;
    const char *caches[CACHES]; /* as Valgrind takes them */
    enum simulated simulated;
    enum profile_detail detail;
    enum world world;
    bool records_inputs;   /* adds to the stage's manifest */
    double seconds;        /* a limit in place of the usual one, or 0 */
    bool hurried;          /* gets little more time than a native run, which is then to show whether it hangs */
    double native_seconds; /* that a native run took, or 0 */
    unsigned clock_rate;   /* how many times faster the clock runs for the same work; 0 for the usual rate */
    unsigned draw;         /* which accidents of the run tally is to pick; see draws.h */
    bool draws_collectors; /* that draw also changes when runtimes collect */
    int cpu;               /* the one CPU to run on, or -1 */
    const char *keep;      /* if set, the raw profiles are copied to this path with ".1", ".2" and so on appended */
    const struct stacks_wish *stacks; /* or NULL; only for an engine that certifies */

    /* For a framework. */
    bool reports_crashes; /* of its children, which then do not fail the run */
    bool stopwatch;       /* notes the counts at each read of a clock */
    const char *marks;    /* and at the entries of these symbols */
    const char *timed;    /* a file in the private folder with the laps at which timed code begins and ends */
};

struct engine {
    const char *name;
    const char *output_option;
    double slowdown; /* more than it is ever seen to be; scales timeouts */
    bool certifies;  /* pins what it can, reports the rest, and counts every process right by itself */

    /* May be NULL. Fails if the engine cannot work with this Valgrind. */
    bool (*check)(const struct valgrind *valgrind, GError **error);

    /* Adds --tool and options of its own. @library and @private are those folders as that run sees them. */
    void (*add_options)(GPtrArray *arguments, const struct request *request, const struct stage *stage,
                        const char *library, const char *private);
};

extern const struct engine tally_engine, cachegrind_engine, callgrind_engine;

/* With a NULL @name, tally where it was built and else cachegrind. */
const struct engine *engine_find(const char *name, GError **error);

/* The paths of the files in @folder whose names start with @prefix, in the order of their numbers. */
GPtrArray *engine_outputs(const char *folder, const char *prefix);

/* For adapters. */
void argument_add(GPtrArray *arguments, const char *format, ...) G_GNUC_PRINTF(2, 3);
