/* Rank tests and correlation. Tied values share the mean of their ranks. */
#pragma once

#include <stddef.h>

/* Two-sided. Exact below 50 values a side without ties; otherwise normal, corrected for ties and continuity. */
double mann_whitney_p_value(const double *first, size_t first_count, const double *second, size_t second_count);

/* One-sided, for @high lying above @low. Exact if all of it does; otherwise normal, which overstates a small value. */
double rank_sum_p_value(const double *low, size_t low_count, const double *high, size_t high_count);

/* The chance of at least @wins in @count tosses of a coin. */
double sign_test_p_value(size_t wins, size_t count);

/* Each is NAN if either list is constant. */
double pearson_correlation(const double *first, const double *second, size_t count);
double spearman_correlation(const double *first, const double *second, size_t count);

/* Two-sided, by Student's t. */
double correlation_p_value(double correlation, size_t count);
