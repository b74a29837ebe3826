/* What to measure. Parameters are already multiplied out. Optional strings are NULL. */
#pragma once

#include "parsers/model/error.h"
#include "parsers/model/results.h"

#define EXIT_STATUSES 256

struct benchmark {
    char *name;
    GTree *params;
    char *command;    /* as a shell would take it */
    char **arguments; /* NULL if a shell runs the command */
    char **server;    /* its arguments; if there is one, it is measured and the command is its client */
    char *input;
    char *directory; /* relative to the suite file */
    GTree *variables;
    char *setup;
    char *prepare;
    char *cleanup;
    char *artifact;
    char *function; /* count only inside this one */
    double timeout; /* seconds; 0 for the default */
    bool good_exits[EXIT_STATUSES];
    unsigned per;  /* how many requests or other units a run has; 0 if it does not say */
    unsigned cpus; /* of the simulated machine; 0 for the default */
    bool real_clock;
    bool real_entropy;
    GTree *thresholds; /* the suite's, then its own */
    GTree *limits;     /* likewise */
    bool gates;

    const char *framework; /* one of framework_names */

    /* Of one that stands for a row of another's framework. All are borrowed. */
    const struct benchmark *whole;
    const struct bench_case *bench_case;
    const struct catalogue *catalogue;
};

extern const char *const framework_names[];

enum { CACHE_I1, CACHE_D1, CACHE_LL, CACHES };
extern const char *const cache_names[CACHES];

/* Another way to build or simulate the whole suite, for sweeps. What is NULL stays as usual. */
struct variant {
    char *name;
    char *build;
    GTree *variables; /* for the build */
    char *caches[CACHES];
};

struct suite {
    char *build;
    GTree *thresholds;
    GTree *drift;          /* thresholds for the total change since the last accepted one */
    GPtrArray *shared;     /* char *: ignored paths that checkouts get, relative to the suite file */
    GPtrArray *variants;   /* struct variant */
    GPtrArray *benchmarks; /* struct benchmark */
};

struct benchmark *benchmark_new(void);
void benchmark_free(struct benchmark *benchmark);
DEFINE_AUTOPTR(benchmark)

/* A copy of @whole, which outlives it, for the row of its framework that is called @row. */
struct benchmark *benchmark_of_row(const struct benchmark *whole, const char *row);

/* Sets the framework that @name spells. Fails if the benchmark has a setting that does not go with one. */
bool benchmark_use_framework(struct benchmark *benchmark, const char *name, GError **error);

/* Hashes all that decides what runs; thresholds, limits and timeouts do not. */
char *benchmark_digest(const struct benchmark *benchmark);

/* Whether the two run the same and succeed on the same terms. Only their names and what gates them may differ. */
bool benchmarks_run_alike(const struct benchmark *a, const struct benchmark *b);

/* Adds the exit status that @text spells to @good_exits. */
bool benchmark_expect_exit(bool *good_exits, const char *text, GError **error);

bool benchmark_has_hooks(const struct benchmark *benchmark);

/* A function has no peak of its own, and a framework's row no size or memory at all. */
bool benchmark_can_have(const struct benchmark *benchmark, const char *metric);

/* A row for this benchmark, with nothing measured yet. */
struct result *benchmark_result(const struct benchmark *benchmark);

/* Adds a variant with nothing set. */
struct variant *suite_add_variant(struct suite *suite);

struct suite *suite_new(void);
void suite_free(struct suite *suite);
DEFINE_AUTOPTR(suite)

/* From a name to its benchmark, which stays owned by @suite. */
GHashTable *suite_index(const struct suite *suite);

/* Whether @name is, or matches, one of @globs. NULL selects everything. */
bool name_selected(const char *name, char **globs);

/* Whether some name that begins with @start may match one of @globs. */
bool start_selected(const char *start, char **globs);

/* Whether @globs select the benchmark, or may select one of the rows that its framework has yet to show. */
bool benchmark_selected(const struct benchmark *benchmark, char **globs);

/* The HASH_SELECTION of the rows of @group. */
char *selection_digest(const char *group, char **globs);

/* Whether @globs select the row, by its benchmark's name or by its title. */
bool result_selected(const struct result *result, char **globs);

/* Drops the rows that @globs do not select. */
void results_keep(struct results *results, char **globs);
