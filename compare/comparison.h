/* Two results in, one comparison out. */
#ifndef COMPARE_COMPARISON_H
#define COMPARE_COMPARISON_H

#include "parsers/model/error.h"
#include "parsers/model/results.h"

enum overall { OVERALL_PASS, OVERALL_REGRESSED, OVERALL_ERROR };

/* One Benchmark-Accept trailer. */
struct acceptance {
    char *glob;   /* matched against result_title() and the name */
    char *metric; /* NULL for all */
    double bound; /* the largest change accepted, as a fraction; INFINITY if none was given */
};

struct rules {
    GTree *thresholds;       /* from the command line; they override each row's own. May be NULL */
    double false_alarm_rate; /* for the whole suite */
    bool strict;             /* inconclusive fails */
    bool gate_stored_times;
    bool two_sided;         /* an improvement past the threshold fails too */
    bool gate;              /* for CI: a removal fails, and failing rows come with the trailer that accepts them */
    GPtrArray *acceptances; /* struct acceptance; may be NULL */
};

struct comparison {
    enum overall verdict;
};

typedef struct comparison comparison;

/* Takes over both sides, also when it fails: on differing fingerprints, or with no benchmark in common. */
struct comparison *comparison_new(struct results *old, struct results *new, const struct rules *rules, GError **error);
void comparison_free(struct comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comparison, comparison_free)

/* A line to print with the table, kept in the saved comparison. */
void comparison_add_remark(struct comparison *comparison, const char *text);

/* Whether a gated count moved past its threshold, either way, so that it is worth counting again. */
bool counts_moved(const struct result *old, const struct result *new, const struct rules *rules);

/* The fewest pairs that can show a regression of @row among @benchmarks; 0 if none of its samples gates. */
unsigned pairs_needed(const struct result *row, const struct rules *rules, unsigned benchmarks);

/* Whether the pairs so far settle the verdict on samples, so that sampling can stop. */
bool pairs_settled(const struct result *old, const struct result *new, const struct rules *rules, unsigned benchmarks);

#endif
