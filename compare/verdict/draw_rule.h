/* Tells a shift in an exact count from luck, by the draws that both sides have. */
#pragma once

#include "compare/verdict/row.h"
#include "parsers/model/thresholds.h"

/*
 * Luck that has only two outcomes shows no spread until the other one comes up. At worst, each draw repeats the first
 * with a chance of a quarter. Where a side's own draws reach the other's, or the first disagrees, luck is known to be
 * about, and it takes more.
 */
#define FEWEST_IF_APART 4
#define FEWEST_IF_MINGLED 6

/* One side's count. */
struct draws {
    double first;
    const GArray *others; /* int64_t; may be NULL */
    double scale;         /* brings the others to the unit of the first */
};

/* Amounts are the new side's less the old side's. */
struct luck {
    enum verdict verdict;  /* VERDICT_NONE if there are no draws to go by */
    unsigned wanted;       /* how many draws each side needs for the next decision; 0 if there is none to make */
    unsigned used;         /* this and what follows are set only with two draws or more */
    struct estimate shift; /* the mean, and its interval */
    double least, most;    /* the first draw included */
    int reach;             /* as in struct change */
};

/*
 * The first draw only prompts the others, and is no evidence. The verdict is the first that the draws come to, so more
 * of them do not change it. It shows a shift that is not there with a chance of @risk.
 */
struct luck luck_judge(struct draws old, struct draws new, struct threshold threshold, double risk);

/* Whether the first draws, @old and @new, tell the same as the others, so that reports may show them. */
bool luck_is_slight(const struct luck *luck, double old, double new, struct threshold threshold);

/* Of @count, taken to be @value in its first draw. */
struct draws draws_of(const struct count *count, double value);
