/* The verdict on samples that were taken in pairs. A fraction is the relative change within one pair. */
#pragma once

#include "compare/verdict/comparison.h"

/* One test's share of the false-alarm rate, where each of @benchmarks has @judged metrics. */
double alarm_risk(const struct rules *rules, unsigned benchmarks, unsigned judged);

/* 1 if @fraction is a rise by @threshold or more, -1 if it is one with the sides swapped, and otherwise 0. */
int threshold_reach(double fraction, double threshold);

/* A new array with the fraction of each struct couple. */
double *pair_changes(const GArray *pairs);

/* These two may reorder @fractions. */
bool median_reaches(double *fractions, size_t count, double threshold, int direction);
enum verdict judge_pairs(double *fractions, size_t count, double threshold, double risk);
