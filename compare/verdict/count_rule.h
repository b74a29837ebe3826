/* The verdict on one count of two rows, whether it is exact or varies from run to run. */
#pragma once

#include "compare/verdict/row.h"
#include "parsers/model/thresholds.h"

/* The @range of a count that varies, or infinity if @runs, which is 0 where unknown, are too few to tell. */
double spread_of_varying(double range, unsigned runs);

/* 1 or -1 if the step from @old to @new passes both @threshold and its floor, and otherwise 0. */
int count_reach(double old, double new, struct threshold threshold);

/* Whether @metric surely differs between the rows, wrongly with a chance of @risk however often this is asked. */
bool count_surely_moved(const struct result *old, const struct result *new, const char *metric, double risk);

enum verdict judge_count(const struct result *old, const struct result *new, const char *metric,
                         struct threshold threshold, double risk);
