/* One build of the project, with the benchmarks to measure on it and what has been measured so far. */
#pragma once

#include "harness/measure/executor.h"
#include "harness/measure/settings.h"

/* In the order in which they come. A benchmark with hooks is counted between its setup and its timed runs. */
enum phase { PHASE_BUILD = 1, PHASE_COUNT = 2, PHASE_TIME = 4, ALL_PHASES = 7 };

/* In real microseconds; 0 until it has ended. */
struct period {
    gint64 start, end;
};

struct side {
    unsigned phases; /* that it wants: those of the settings, unless some are taken out before trials are added */
    const struct settings *settings;
    const struct executor *executor;
    struct checkout *checkout;
    struct suite *suite;
    const struct variant *variant; /* may be NULL */
    struct conditions conditions;
    struct results *results;
    GTree *fingerprint;       /* that of the results, which a comparison may take away */
    GPtrArray *trials;        /* struct trial */
    char **globs;             /* those that chose them, and so choose among a framework's rows; NULL for all */
    GPtrArray *catalogues;    /* struct catalogue */
    struct simulator *looker; /* tally, where the settings lack it and the side's code is in doubt; may be NULL */
    GHashTable *files;        /* see copies.c */
    GMutex lock;              /* for those, and for the rows of regions, which simulations add */
    struct period build_period, other_build_period;
    bool built;
    bool broken; /* its build failed, and so have all its rows */
};

/* Takes over @checkout, whose foreign root is set by now, and @suite. */
struct side *side_new(const char *label, struct checkout *checkout, struct suite *suite,
                      const struct settings *settings);
void side_free(struct side *side);
DEFINE_AUTOPTR(side)

/* Call before adding trials. @variant outlives the side. */
void side_use_variant(struct side *side, const struct variant *variant);

/* The suite's build command or the variant's; NULL if there is none. */
const char *side_build_command(const struct side *side);

/* A simulation for totals, with the variant's caches. */
struct request side_request(const struct side *side);

/* Adds a row and the trial that will fill it. @benchmark may be of another side's suite, and outlives the trial. */
struct trial *side_add_trial(struct side *side, const struct benchmark *benchmark);

/* Adds a trial for each benchmark of its own suite that @globs select. A glob that can select nothing is an error. */
bool side_select(struct side *side, char **globs, GError **error);

/* Likewise, but "NAME/REGION" selects that benchmark too, which then has to reach the region. @globs outlive @side. */
bool side_select_rows(struct side *side, char **globs, GError **error);

/*
 * Has @old run the trials of @new, under the thresholds of @new. Those that its own suite lacks are left out, and
 * its selected benchmarks that @new lacks get an empty row.
 */
void side_follow(struct side *old, const struct side *new, char **globs);
