/* One benchmark on one side, ready to run: its private folders, its environment, its hooks and its launcher. */
#pragma once

#include "harness/process/checkout.h"
#include "harness/process/launcher.h"
#include "harness/process/server.h"
#include "parsers/model/manifest.h"
#include "parsers/model/suite.h"

/* In the private folder: a framework's plugins, plans and reports, and the programs that were compiled for it. */
#define FRAMEWORK_FOLDER "framework"
#define PRODUCTS_FOLDER "products"

/* What all stages of a side share. */
struct conditions {
    struct checkout *checkout;
    GTree *passed;        /* see environment_passed() */
    const char *valgrind; /* Valgrind's library folder, or NULL */
    double timeout;       /* overrides the benchmark's own; 0 for none */
};

/* Of a command or a hook. */
struct last_run {
    double seconds;
    enum ending ending;
    int exit_status;
    bool command_failed; /* and not a hook */
    bool crashed;
    char *stderr_tail;
    char *backtrace;
};

struct stage {
    const struct benchmark *benchmark;
    const struct conditions *conditions;
    struct scratch *scratch;
    char *private;       /* holds home, tmp and the output files */
    char *shown_private; /* as native runs and hooks see it */
    char *directory;     /* as the benchmark sees it */
    char **arguments;
    char **environment;
    char **usual_environment; /* that of hooks, and of the command until stage_set_command() */
    GTree *run_variables;     /* what that has added */
    char *run_directory;      /* likewise; may be NULL */
    char *input;
    char *output;
    char *errors;
    char *regions; /* our path to the file that benchgrind.h fills in a native run */
    char *program; /* found at the first run, since a hook may build it */
    struct launcher *launcher;
    struct launcher *hook_launcher;

    enum { MARKERS_UNKNOWN, MARKERS_NONE, MARKERS_MADE } markers; /* by looking up paths, in native runs */
    struct last_run last_run;
    struct server_usage served; /* in the last native run */

    /* Of simulations. */
    struct manifest *manifest; /* of those that recorded their inputs; may be NULL */
    bool is_prepared;          /* for a run that has not been made */
    GHashTable *bytecode;      /* from a path as the benchmark sees it to the GBytes that sealed runs find there */
    bool left_bytecode, warm;
    bool many_threads;    /* more than Valgrind makes room for unasked */
    guint64 stack_bytes;  /* that the program has raised its limit to; 0 if it needs no more than usual */
    bool writes_withheld; /* the last run was sealed, and wrote files that a hook may expect */
};

struct stage *stage_new(const struct benchmark *benchmark, const struct conditions *conditions, GError **error);
void stage_free(struct stage *stage);
DEFINE_AUTOPTR(stage)

/* Runs the benchmark's setup or cleanup script, if it has one. What setup starts lives until stage_free(). */
bool stage_set_up(struct stage *stage, GError **error);
bool stage_clean_up(struct stage *stage, GError **error);

/* Replaces the command, for a framework. @directory is absolute, or NULL for the usual one. */
void stage_set_command(struct stage *stage, const GPtrArray *arguments, GTree *variables, const char *directory);

bool stage_find_own_program(struct stage *stage, GError **error);

/* Takes the last run for a failure of the command, although it ended well. */
void stage_blame_command(struct stage *stage);

/* Runs the prepare script, and fills @launch for one native run. Its strings belong to the stage. */
bool stage_prepare(struct stage *stage, struct launch *launch, GError **error);

/*
 * Runs @launch. A crash, a timeout or a wrong exit status is an error, with its details left in the stage.
 * Under a framework no status is wrong, since its report has more to say.
 */
bool stage_run(struct stage *stage, const struct launch *launch, GError **error);

/* A file of the checkout that a process runs which a hook has left behind; NULL if there is none. */
char *stage_code_left_running(const struct stage *stage);

/* Marks @result as failed, with the stderr and backtrace of the last failure. A crash is run again to get one. */
void stage_report_failure(struct stage *stage, const char *message, struct result *result);

/* The limit for one native run. */
double native_timeout(const struct benchmark *benchmark, const struct conditions *conditions);

/* Makes HOME and TMPDIR as new, unless a setup script has filled them. */
bool stage_reset(struct stage *stage, GError **error);

/* Looks a program up as the benchmark would, and returns the path that it would see; NULL if there is none. */
char *stage_find_program(const struct stage *stage, const char *name);

/* Our path to a file that the benchmark knows as @path. */
char *stage_real_path(const struct stage *stage, const char *path);

/* Hashes the last run's stdout. */
char *stage_output_digest(const struct stage *stage);
