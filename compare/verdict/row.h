/* One benchmark on both sides, with what was concluded about it. A number that is unknown is NAN. */
#pragma once

#include "compare/stats/order.h"
#include "parsers/model/metric.h"
#include "parsers/model/results.h"

#include <math.h>

/* In order of rank: the highest among the rows is the comparison's. */
enum overall { OVERALL_PASS, OVERALL_REGRESSED, OVERALL_ERROR };
extern const char *const overall_names[];

/* In order of rank: the highest among a row's gated metrics is the row's. */
enum verdict {
    VERDICT_NONE,    /* a metric without a threshold, or a row of one side's results */
    VERDICT_SKIPPED, /* only of a row */
    VERDICT_UNCHANGED,
    VERDICT_IMPROVED,
    VERDICT_NEW,
    VERDICT_REMOVED,
    VERDICT_INCONCLUSIVE,
    VERDICT_ACCEPTED,
    VERDICT_REGRESSED,
    VERDICT_FAILED,
};
extern const char *const verdict_names[];

struct change {
    const char *metric; /* interned */
    enum metric_kind kind;
    struct estimate old, new;   /* a count with its spread, or the median of samples with its interval */
    struct estimate relative;   /* a fraction; unknown from a baseline of zero */
    double difference;          /* unknown if the sides cannot be compared */
    double pairs;               /* only for samples taken in pairs */
    double p_value;             /* only for samples from separate runs */
    double draws;               /* only for an exact count that was drawn again: how often */
    double luck_low, luck_high; /* the range of its relative change over all draws */
    double threshold;
    double limit;             /* for its total on the new side */
    double drift;             /* the fraction that it has moved since its last accepted change */
    const char *drift_commit; /* that change; it belongs to the rules */
    enum verdict verdict;
    int direction;  /* 1 or -1 if it rose or fell past its threshold and beyond noise, even if that only advises */
    int reach;      /* the same for its median alone, whatever the noise */
    bool gates;     /* its verdict counts towards the row's */
    bool drifted;   /* past its drift threshold */
    bool collapsed; /* Ir fell so far that a gate doubts whether the benchmark still runs */
    bool past_limit;
    bool within_noise;
    bool averaged; /* the change is the mean over the draws, while old and new are the first */
    bool scaled;   /* from a counter that ran part of the time */
};

struct row {
    const struct result *old, *new; /* one of them may be NULL */
    enum verdict verdict;
    enum overall outcome; /* what the row does to the comparison */
    bool gated;           /* something in it was held to a threshold that could have failed the comparison */
    char *drift_commit;   /* that of Ir, or else of its first count with a drift */
    struct change *changes;
    unsigned change_count;
    GPtrArray *functions;  /* struct culprit: those that account for the change, most important first */
    struct flames *flames; /* for a flame graph of that change; may be NULL */
    GPtrArray *footnotes;  /* char * */
    GPtrArray *trailers;   /* char *: the lines that would accept this row */
};

#define changes_foreach(each, row)                                                                                     \
    for (struct change * (each) = row_next_change(row, NULL); (each); (each) = row_next_change(row, each))

/* Borrows both sides. */
struct row *row_new(const struct result *old, const struct result *new);
void row_free(struct row *row);
DEFINE_AUTOPTR(row)

/* The new side, or the old one of a removed benchmark. */
const struct result *row_result(const struct row *row);

/* The result is valid until the next change is added. */
struct change *row_add_change(struct row *row, const char *metric, enum metric_kind kind);

/* The one after @change, or the first if that is NULL. NULL at the end. */
struct change *row_next_change(const struct row *row, const struct change *change);

/* NULL if neither side has @metric. */
struct change *row_change(const struct row *row, const char *metric);

/* Its relative change, which is infinite where there is none to be had. */
double change_fraction(const struct change *change);

/* Equal footnotes are kept once. */
void row_footnote(struct row *row, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Like row_footnote(), for the reason that the row cannot be compared. */
void row_fail(struct row *row, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* (new - old) / old; 0 from 0 to 0, and infinite from 0 to more. */
double relative_change(double old, double new);

/* Whether @result has counts other than its size, which takes no engine. */
bool result_was_counted(const struct result *result);

/* Whether @metric comes from running the program under an engine. */
bool count_is_simulated(const char *metric);
