/* Each function's time in native runs, with errors that come from how the runs really differ. */
#pragma once

#include "compare/explain/explanation.h"

/*
 * Takes in one more pair of runs. @sums hold all the runs so far, with the number of samples in @count_column and
 * nanoseconds in @time_column. Errors are unknown until there are two pairs.
 * Unless @totals is NULL, the times of each side's last run are scaled to add up to that side's total.
 */
void explanation_add_sampled_pair(struct explanation *explanation, const struct profile *const sums[OLD_AND_NEW],
                                  int count_column, int time_column, const double *totals);

/* Half of the 95% interval for the mean of @count values with this @sum and sum of @squares. */
double mean_error(double count, double sum, double squares);
