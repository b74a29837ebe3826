/* Whose definition of a benchmark a gate goes by: the base's, wherever it has one. */
#pragma once

#include "harness/measure/side.h"

/*
 * Swaps each benchmark of @head that runs differently in @base for the one from there. Afterwards @base holds only
 * the definitions that @head gave up.
 */
void definitions_swap(struct suite *head, struct suite *base);

/* Measures those of @changed that @globs select on @head, apart from its own results. It has been built by now. */
struct results *definitions_measure(const struct side *head, const struct suite *changed, char **globs);

/* Whether @base has any benchmark of @head that @globs select. */
bool definitions_overlap(const struct suite *head, const struct suite *base, char **globs);

/* Moves to @base those benchmarks of @donor whose names it lacks, and adds copies of the names to the set @lent. */
void definitions_lend(struct suite *base, struct suite *donor, GHashTable *lent);

/* Drops the failed rows of @base whose names are in @lent, which makes them new. Adds why (char *) to @remarks. */
void definitions_take_back(struct results *base, GHashTable *lent, GPtrArray *remarks);
