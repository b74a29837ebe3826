/* The steps that take a row from two results to its verdict, in the order that comparison.c calls them. */
#pragma once

#include "compare/verdict/comparison.h"
#include "parsers/model/thresholds.h"

/* So that a change of exactly its threshold is judged alike, whichever way the division rounds. */
#define ROUNDING_SLACK 1e-13

/* The chance of calling a real regression unchanged. */
#define MISS_RISK 0.05

/* A fall in Ir past this mostly means that the benchmark stopped running. */
#define COLLAPSE (-0.8)

/* Fewer runs say too little about a spread to gate beyond it. */
#define SPREAD_RUNS 5

/*
 * Five runs understate a spread: the ranges of two equal sides lie apart in 1 comparison of 126. So the medians must
 * differ by twice the two ranges together, unless a rank test on the single runs decides.
 */
#define SPREAD_MARGIN 2

struct judge {
    const struct rules *rules;
    GTree *thresholds;                       /* those in force for this row */
    unsigned benchmarks;                     /* how many share the suite's false-alarm rate */
    unsigned varying;                        /* the same for rows whose counts vary */
    unsigned drawn;                          /* and for those that were drawn again */
    GHashTable *old_machines, *new_machines; /* as in struct results; may be NULL */
};

/* The row's own thresholds under those of @rules. */
GTree *thresholds_in_force(const struct result *row, const struct rules *rules);

/* "FIELD is 'A' on the old side and 'B' on the new". Either value may be NULL. */
char *describe_difference(const char *field, const char *old, const char *new);

/* Each adds a change for every metric of its kind that a side has, and judges those that both have. */
void judge_counts(struct row *row, const struct judge *judge);
void judge_samples(struct row *row, const struct judge *judge);

/* One count's share of the false-alarm rate, where @rows share it. */
double count_risk(const struct row *row, const struct judge *judge, unsigned rows);

/* Revises the verdicts on counts that were drawn again. */
void judge_draws(struct row *row, const struct judge *judge);

/* Adds how far the counts have moved since the row's last accepted change. */
void judge_drift(struct row *row, const struct judge *judge);

/* Fails the row for what should have been measured and was not, and footnotes what else is absent. */
void judge_absences(struct row *row, const struct judge *judge);

/* Footnotes on what a reader needs in order to trust the numbers. */
void note_circumstances(struct row *row);

/* A footnote where counts and time tell different stories. */
void note_disagreement(struct row *row);

/* Applies the acceptances, and sets the row's verdict, outcome and trailers. */
void judge_outcome(struct row *row, const struct judge *judge);

/* Fails the row if its new side is past a limit. */
void judge_limits(struct row *row, const struct judge *judge);

/* How many draws @result needs in all, to show that luck did not take @metric past its limit; 0 if it needs no more. */
unsigned draws_wanted_for_limit(const struct result *result, const char *metric);

/* Settles the row, and returns true, if the change replaces a definition that gives no verdict by one that does. */
bool judge_superseded(struct row *row, const struct judge *judge);

/* Fails the row if its new definition fails, or does far less than the one that it was judged by. */
void judge_redefinition(struct row *row, const struct judge *judge);

/* Fails a gated row, and offers the trailer, unless rules_accept() holds. Returns whether it may pass. */
bool require_acceptance(struct row *row, const struct rules *rules, const char *metric, double fraction);

void note_collapse(struct row *row);

/* Whether a regression fails @row already, or nothing in it is undecided. In @overtime, only what would fail counts. */
bool row_is_settled(const struct row *row, const struct rules *rules, bool overtime);

/* Whether a trailer accepts a change of @fraction in @metric; with no @metric, whether it accepts anything at all. */
bool rules_accept(const struct rules *rules, const struct result *result, const char *metric, double fraction);

/* The trailer that accepts such a change. */
char *acceptance_trailer(const struct result *result, const char *metric, double fraction);

/* The same for every row whose name begins with @start. */
char *acceptance_trailer_for_all(const char *start, const char *metric, double fraction);

/* Gives the judged @rows of one framework the same trailer, where many have a like one. */
void offers_join(const GPtrArray *rows);
