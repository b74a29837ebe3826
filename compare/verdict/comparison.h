/* Two results in, one comparison out. */
#pragma once

#include "compare/verdict/row.h"
#include "parsers/model/error.h"

#define DEFAULT_FALSE_ALARM_RATE 0.001

/* One Benchmark-Accept trailer. */
struct acceptance {
    char *glob;   /* for fnmatch(), against result_title() and the name */
    char *metric; /* a metric's name, "time", or NULL for all */
    double bound; /* the largest change accepted, as a fraction; INFINITY if none was given; below 0 for a speed-up */
};

/* Whether the glob of @acceptance is about @result. */
bool acceptance_names(const struct acceptance *acceptance, const struct result *result);

/* A benchmark as it stood at its last accepted change. */
struct drift_origin {
    const struct result *row; /* NULL if nothing has been stored since */
    const char *commit;
};

/* The key of the origin of one @metric, which goes before that of its whole @row, where @metric is NULL. */
char *drift_key(const struct result *row, const char *metric);

/* Why @result can earn no verdict; NULL if it can. */
const char *result_flaw(const struct result *result);

struct rules {
    GTree *thresholds;       /* from the command line; they override each row's own. May be NULL */
    double false_alarm_rate; /* for the whole suite; 0 for the default */
    bool strict;             /* inconclusive fails */
    bool gate_stored_times;
    bool two_sided; /* an improvement past the threshold fails too */
    bool gate; /* for CI: a removal or a collapse fails, and failing rows come with the trailer that accepts them */
    GPtrArray *acceptances;          /* struct acceptance; may be NULL */
    GHashTable *drift_origins;       /* drift_key() to struct drift_origin; may be NULL */
    GTree *drift_thresholds;         /* only the metrics named here gate on their drift; may be NULL */
    const struct results *redefined; /* the new side under those definitions that it changed; may be NULL */
};

struct comparison {
    enum overall verdict;
    struct results *old, *new;
    GPtrArray *rows;    /* struct row: the new side's in their order, then the removed ones */
    GPtrArray *remarks; /* char * */
};

/* Takes over both sides, also when it fails: on differing fingerprints, or outside a gate with no benchmark in common.
 */
struct comparison *comparison_new(struct results *old, struct results *new, const struct rules *rules, GError **error);
void comparison_free(struct comparison *comparison);
DEFINE_AUTOPTR(comparison)

/* Takes over both sides, and has no rows yet. */
struct comparison *comparison_new_empty(struct results *old, struct results *new);

/* Whether nothing failed only because nothing could have. The exit status is 0, but no report may call it a pass. */
bool comparison_gates_nothing(const struct comparison *comparison);

/* How many rows ran the same definition on the same files on both sides. */
unsigned comparison_count_unreached(const struct comparison *comparison);

/* The rows of one side on its own: each has only a new side, and no verdict unless it failed. They borrow @results. */
GPtrArray *rows_describe(const struct results *results);

/* Starts a remark that is a command. */
#define REPRODUCTION_LEAD "To reproduce: "

/* A line to print with the table, kept in the saved comparison. */
void comparison_add_remark(struct comparison *comparison, const char *text);

/* Whether a gated count moved past its threshold, either way, or may have, so that it is worth counting again. */
bool counts_moved(const struct result *old, const struct result *new, const struct rules *rules);

/*
 * Whether the runs so far settle the verdict on counts, where @rows share the false-alarm rate. In @overtime, which is
 * past the usual budget, only an undecided median that would make the comparison an error asks for more.
 */
bool counts_settled(const struct result *old, const struct result *new, const struct rules *rules, unsigned rows,
                    bool overtime);

/* How many further draws two exact rows need for their next decision; 0 if they are settled. @rows are as above. */
unsigned draws_wanted(const struct result *old, const struct result *new, const struct rules *rules, unsigned rows);

/*
 * The fewest pairs that can show a regression of @row; 0 if none of its samples gates. Benchmarks share the false-alarm
 * rate equally, and a benchmark's regions share its part. So @benchmarks, here and below, is the number of benchmarks
 * times the number of rows that this one has.
 */
unsigned pairs_needed(const struct result *row, const struct rules *rules, unsigned benchmarks);

/* Whether the pairs so far settle the verdict on samples, so that sampling can stop. */
bool pairs_settled(const struct result *old, const struct result *new, const struct rules *rules, unsigned benchmarks);

/* The same past the usual budget, as for counts_settled(). */
bool pairs_settled_in_overtime(const struct result *old, const struct result *new, const struct rules *rules,
                               unsigned benchmarks);
