/*
 * The benchmark frameworks, behind one table. A framework's file only makes command lines and reads reports: it starts
 * no process itself. After a side's build come, in this order:
 *
 *   build      what the user's command would compile is compiled, and gives the programs
 *   discover   each program is run natively to learn its cases; each case becomes a row
 *   prepare, read   around every counted and every timed run
 */
#pragma once

#include "parsers/model/suite.h"
#include "parsers/regions/stopwatch.h"

/* A command that holds benchmarks. */
struct program {
    char *name;       /* if set, the rows are "BENCHMARK/name/CASE" */
    char **arguments; /* the user's own are among them */
    char *directory;  /* NULL for the benchmark's */
    GTree *variables; /* the benchmark's own `env` overrides these */
};

/* One of the framework's benchmarks. */
struct bench_case {
    const struct program *program;
    char *name;     /* the framework's own */
    char *selector; /* whatever prepare() needs to run it */
    char *row;      /* its row's name, less the benchmark's */

    /* discover() sets these if it has already seen the case fail or be skipped, which then never runs. */
    enum status status;
    char *message;
};

/* What programs have in place of the compilation's folder of products, until a run gives it a path. */
#define PRODUCTS_STAND_IN "/benchgrind/products"

void program_free(struct program *program);
void bench_case_free(struct bench_case *bench_case);

/* The name of the row of a case of @program, less the benchmark's. */
char *program_row(const struct program *program, const char *name);

struct compilation {
    char **command;                  /* the user's */
    const char *directory;           /* where it runs */
    const char *products;            /* an empty folder outside the checkout; a program that is put there can be run */
    GTree *variables;                /* the benchmark's own, which commands get too */
    const struct checkout *checkout; /* see checkout_real_path() */
    GPtrArray *programs;             /* struct program */

    /* Runs a command natively, in the caller's environment, and returns its stdout. Fails unless it exits with 0. */
    char *(*run)(struct compilation *compilation, char **arguments, GError **error);
};

/* Copies what it is given. Paths are as the compilation sees them. @name and @directory may be NULL. */
struct program *compilation_add(struct compilation *compilation, const char *name, char **arguments,
                                const char *directory);

/* What one run is to do with one case, and what came of it. */
struct attempt {
    const struct bench_case *bench_case;
    double seconds; /* how long the timed code should run in all; a counted run has the pinned clock */
    guint64 wanted; /* the iterations that the other side had, or 0; @seconds is scaled to give about as many */

    unsigned mode; /* for SHARE_NOTHING: 0 at first; if read() raises it, the case is counted again */

    /* Set by read(). An attempt that is left without iterations and without a message fails. */
    enum status status;
    char *message;          /* why it failed or was skipped */
    guint64 iterations;     /* inside the region or the intervals */
    double wall_ns, cpu_ns; /* of a timed run, for one iteration; NAN where the framework does not tell */
    GArray *intervals;      /* struct interval: of a counted run under the stopwatch, those that were timed */
    struct result *counts;  /* of a counted run with a plugin, those of its region, or NULL; read() may correct them */
};

void attempt_fail(struct attempt *attempt, enum status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Takes the status and the last sample of @row, which came from import_report() with @timings. */
void attempt_take_row(struct attempt *attempt, const struct result *row, const GArray *timings);

/* A plugin marks the timed code of the attempt with index N as the region of this name, in counted runs only. */
#define TIMED_REGION "timed-%u"

enum purpose { PURPOSE_DISCOVER, PURPOSE_COUNT, PURPOSE_TIME };

/* One run of a program. */
struct invocation {
    enum purpose purpose;
    const struct program *program;
    GArray *attempts;     /* struct attempt; none for discovery */
    GPtrArray *arguments; /* char *: the program's at first; no NULL at the end */
    GTree *variables;     /* to set for this run, over all others */
    char *folder;         /* for plugins, plans and reports, as the run sees it; empty at first, and in no manifest */

    /* Once it has run. A fatal signal or a timeout never gets as far as read(), but any exit status does. */
    int exit_status;
    char *output, *errors;             /* stdout and stderr, as valid UTF-8 */
    const struct stopwatch *stopwatch; /* of a counted run, if the framework uses it */
    GPtrArray *regions;                /* of a counted run: a struct result for the whole, and then for each region */

    char **globs;
    struct stage *stage;
};

void invocation_add(struct invocation *invocation, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* What the benchmark's environment has for @name, so that prepare() can add to a list; may be NULL. */
const char *invocation_getenv(const struct invocation *invocation, const char *name);

/* These three take the name of a file in the invocation's folder. */
bool invocation_write(struct invocation *invocation, const char *name, const char *text, GError **error);
char *invocation_read(const struct invocation *invocation, const char *name); /* NULL if the run left none */

/* Copies one of our helpers there, under its base name, so that the place of our installation cannot move counts. */
bool invocation_install(struct invocation *invocation, const char *name, GError **error);

/* For discover(): runs it natively, and then puts the program's arguments back. Fails on a signal or a timeout. */
bool invocation_run(struct invocation *invocation, GError **error);

/* Likewise, but a crash is only an exit status of 128 and its signal. */
bool invocation_try(struct invocation *invocation, GError **error);

/* Fails unless the last run ended with a status that the benchmark expects. */
bool invocation_check_exit(const struct invocation *invocation, GError **error);

/* For discover(): whether any case whose name begins with @start may be selected. Others need not be found. */
bool invocation_wants(const struct invocation *invocation, const char *start);

/* For discover(): the name of the one case that is selected, if it is named outright; else NULL. */
const char *invocation_sole_name(const struct invocation *invocation);

/* A regular expression, in any usual dialect, for just this text. */
char *pattern_quote(const char *text);

/* For discover(). Namesakes are numbered. With a NULL @selector it is the name. */
struct bench_case *cases_add(GPtrArray *cases, const struct program *program, const char *name, const char *selector);

/* Which cases one run may be given. Their counts must not depend on what else it was given. */
enum sharing {
    SHARE_NOTHING,
    SHARE_SELECTOR, /* those with the same selector, which cannot be run apart anyway; timed runs take any */
    SHARE_PROGRAM,  /* any of one program, to pay for its start once; if that run fails, each gets its own */
};

struct framework {
    const char *name;
    enum sharing sharing;
    bool forks;                            /* for each case, and reports it if that child crashes */
    double counted_seconds, timed_seconds; /* see attempt.seconds */
    bool has_own_iterations;               /* it heeds neither those nor attempt.wanted */

    /* Without it, a plugin marks TIMED_REGION. Either way, the work of all the process's threads counts. */
    bool uses_stopwatch;
    const char *marks;   /* symbols whose entries the stopwatch notes too, apart by spaces; may be NULL */
    unsigned clock_rate; /* see struct request; for a framework that spends a fixed time on its own */

    /* NULL if the user's command is the one program. */
    bool (*build)(struct compilation *compilation, GError **error);

    /* The command that leaves in the checkout all that build() needs, or NULL. The function may be NULL too. */
    char **(*prebuild)(char **command);

    /* Adds to @cases. To find none is an error only if no program has any. */
    bool (*discover)(struct invocation *invocation, GPtrArray *cases, GError **error);

    bool (*prepare)(struct invocation *invocation, GError **error);

    /* Fills the attempts. An error is that of them all. */
    bool (*read)(struct invocation *invocation, GError **error);
};

/* Each is in the file of its name, and in the table of framework.c. */
extern const struct framework catch2_framework, go_framework;
extern const struct framework google_benchmark_framework;
extern const struct framework criterion_framework, libtest_framework; /* both in rust.c */
extern const struct framework pytest_framework;
extern const struct framework vitest_framework, tinybench_framework; /* in node.c */

const struct framework *framework_find(const char *name, GError **error);

/* Adds what frameworks compile inside the checkout to the suite's build, which alone is kept for later commands. */
void frameworks_extend_build(struct suite *suite);
