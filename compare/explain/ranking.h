/* Which functions matter most. */
#pragma once

#include "compare/explain/explanation.h"

enum ranking { RANK_SELF, RANK_INCLUSIVE, RANK_CALLS, RANK_TIME };
extern const char *const ranking_names[];

/* The old and the new value by which @ranking judges @function. */
const double *ranking_values(const struct explanation *explanation, const struct explained_function *function,
                             enum ranking ranking);

/* Whether what @ranking needs was measured. */
bool ranking_possible(const struct explanation *explanation, enum ranking ranking);

/* @ranking if it is possible, else self cost, else time. */
enum ranking ranking_or_fallback(const struct explanation *explanation, enum ranking ranking);

/* The largest change first, either way; then the costliest. Sure changes in time come before all others. */
void explanation_sort(struct explanation *explanation, enum ranking ranking);

/* The order of two changes, as above. */
int changes_order(const double first[OLD_AND_NEW], const double second[OLD_AND_NEW]);
