/* What was measured on one side. Whatever was not measured is absent, never zero. Strings may be NULL. */
#pragma once

#include "parsers/model/idioms.h"
#include "parsers/model/manifest.h"

#include <stdbool.h>
#include <stdint.h>

/* How many digits of a commit a message shows. Stored pair ids have as many, so it cannot change. */
#define SHORT_COMMIT 12

enum status { STATUS_OK, STATUS_FAILED, STATUS_TIMEOUT, STATUS_SKIPPED };
enum stability { STABILITY_UNCHECKED, STABILITY_EXACT, STABILITY_VARIES };
extern const char *const status_names[];
extern const char *const stability_names[];

/* Keys of result.absent that speak for a whole kind of metric. */
#define ALL_COUNTS "counts"
#define ALL_SAMPLES "samples"
#define ALL_DRAWS "draws"

/* So many further draws are taken if a verdict asks for them, however long they take. */
#define ASSURED_DRAWS 8

/* Keys of result.hashes. */
#define HASH_DEFINITION "definition" /* the benchmark as the suite defines it */
#define HASH_PROGRAMS "programs"     /* the same only where the same definition ran on the same files */
#define HASH_INSIDE "inside"         /* the ids of its manifest's parts */
#define HASH_OUTSIDE "outside"
#define HASH_KEY "key"             /* all else that its counts depend on; only if they can be reused */
#define HASH_CHECKSUM "checksum"   /* in notes, beside a key: of its inputs and counts */
#define HASH_SELECTION "selection" /* of the globs that chose it among its group's rows; none if all were wanted */
#define HASH_OUTPUT "output"       /* its stdout; missing if that changes from run to run */

struct count {
    const char *name; /* interned, since every row has the same few */
    int64_t value;    /* the median, if the benchmark was counted more than once */
    int64_t min, max;
    GArray *runs;  /* int64_t: each run's value; NULL if all are equal, or unknown */
    GArray *draws; /* int64_t: an exact count under draws 1, 2 and so on, where the value is draw 0; may be NULL */
};

/* A stretch of samples that one machine took in one go. */
struct batch {
    char *machine; /* a key of results.machines */
    char *pair;    /* two sides' batches with the same id were interleaved, sample by sample; NULL if unpaired */
    unsigned pass; /* which set of events was being counted */
    unsigned size;
};

struct series {
    char *name;
    GArray *values;  /* double */
    GArray *batches; /* struct batch; their sizes add up to values->len */
    char *scope;     /* "user" if the kernel's share is left out */
    double running;  /* the smallest share of a run that the counter ran; below 1, values are scaled up */
};

struct result {
    char *name; /* name, params, variant and region identify the row */
    GTree *params;
    char *variant;
    char *region;
    /* The suite's benchmark in whose framework the row was found; the name begins with it. The row that stands for all
     * of them, until they are known, has its own name here. */
    char *group;
    char *command; /* for display */
    unsigned per;  /* reports divide its totals by this, unless it is 0 */

    enum status status;
    char *error; /* one line; with a failed row there are no counts or samples */
    char *stderr_tail;
    char *backtrace;

    char *engine;
    enum stability stability;
    GPtrArray *causes; /* char *: why the counts vary */
    unsigned count_runs;
    bool clock_bound;          /* its work follows the clock, so its counts earn no verdict */
    bool reused;               /* its counts are those of an earlier run on the same inputs */
    struct manifest *manifest; /* may be NULL; a result file has only its ids */
    GPtrArray *counts;         /* struct count */
    GPtrArray *samples;        /* struct series */

    /* Metric to reason. ALL_COUNTS or ALL_SAMPLES means that the kind was asked for and could not be had. */
    GTree *absent;
    GTree *hashes;
    GTree *thresholds; /* from the suite; see thresholds.h */
    GTree *limits;     /* see limits.h */
    bool gates;        /* false under "gate: false" */
};

struct results {
    char *label;   /* what reports call this side */
    char *created; /* ISO 8601 */
    char *commit;
    bool dirty;           /* the checkout differed from that commit */
    bool imported;        /* from another tool */
    GTree *fingerprint;   /* all that makes counts incomparable */
    GTree *build;         /* hashes of the build command and the toolchain */
    GHashTable *machines; /* id to fields: the fingerprints of samples. Equal "class" fields mean like machines */
    GPtrArray *rows;      /* struct result */
};

struct result *result_new(const char *name);
struct result *result_copy(const struct result *from);
void result_free(struct result *result);
DEFINE_AUTOPTR(result)

/* Equal for the same row on two sides, and for no other. */
char *result_key(const struct result *result);

/* "name", "name/region" or "name/region [variant]". */
char *result_title(const struct result *result);

/* The name of the suite's benchmark that the row comes from. */
const char *result_origin(const struct result *result);

/* Whether a row's divisor applies to @metric, as it does to all but sizes. */
bool metric_is_total(const char *metric);

/* Turns the totals into those of @per units, as if the run had had so many. A row without a divisor only gets one. */
void result_rescale(struct result *result, unsigned per);

/* A copy of @result with the divisor of @model. */
struct result *result_scaled_like(const struct result *result, const struct result *model);

/* Drops what was measured, and any failure. */
void result_reset(struct result *result);

/* Marks the row as failed and drops its counts and samples. */
void result_fail(struct result *result, enum status status, const char *message);

/* Marks the counts as varying, for a reason that is kept once. */
void result_add_cause(struct result *result, const char *cause);

struct count *result_count(const struct result *result, const char *name);
struct count *result_set_count(struct result *result, const char *name, int64_t value);

unsigned count_draws(const struct count *count);
void count_add_draw(struct count *count, int64_t value);

/* Where the engine gave no est_cycles, sets it from the misses, if they are all there. */
void result_estimate_cycles(struct result *result);

struct series *result_series(const struct result *result, const char *name);

/* Appends a sample, to the last batch if that has the machine, pair and pass of @origin. Returns its series. */
struct series *result_add_sample(struct result *result, const char *name, double value, const struct batch *origin);

struct results *results_new(void);
struct results *results_copy(const struct results *from);
void results_free(struct results *results);
DEFINE_AUTOPTR(results)

/* From result_key() to the row, which stays owned by @results. */
GHashTable *results_index(const struct results *results);
