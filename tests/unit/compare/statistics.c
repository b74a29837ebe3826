#include "compare/stats/order.h"
#include "compare/stats/ranks.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <math.h>

Test(statistics, sureness_is_the_bound_on_pascals_triangle)
{
    double chances[302] = {1};
    for (size_t total = 1; total <= 300; total++) {
        for (size_t votes = total; votes > 0; votes--)
            chances[votes] = (chances[votes] + chances[votes - 1]) / 2;
        chances[0] /= 2;
        for (size_t votes = 0; votes <= total; votes++)
            cr_assert_eq(majority_is_sure(votes, total, 2.5e-5),
                         2 * votes > total && (total + 1) * chances[votes] <= 2.5e-5, "%zu of %zu", votes, total);
    }
}

Test(statistics, stricter_risks_need_more_votes)
{
    cr_assert_eq(fewest_sure_votes(0.05), 8);
    cr_assert_eq(fewest_sure_votes(0.001), 14);
    cr_assert_eq(fewest_sure_votes(0.001 / 40), 20);
}

Test(statistics, few_values_have_a_median_but_no_interval)
{
    struct estimate estimate = median_with_interval((double[]){9, 1, 4, 2}, 4);
    cr_assert_eq(estimate.value, 3);
    cr_assert(isnan(estimate.low) && isnan(estimate.high));
}

Test(statistics, the_interval_holds_the_true_median_however_often_it_is_looked_at)
{
    enum { EXPERIMENTS = 400, LOOKS = 60 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned misses = 0;
    for (int experiment = 0; experiment < EXPERIMENTS; experiment++) {
        double values[LOOKS];
        bool missed = false;
        for (size_t count = 1; count <= LOOKS; count++) {
            values[count - 1] = pow(2 * g_rand_double(random), 5);
            struct estimate estimate = median_with_interval(values, count);
            cr_assert_eq(isnan(estimate.low), count < 8);
            missed |= estimate.low > 1 || estimate.high < 1;
        }
        misses += missed;
    }
    cr_assert_leq(misses, EXPERIMENTS * INTERVAL_RISK);
}

Test(statistics, separate_sides_have_the_chance_of_one_ordering_each_way)
{
    const double low[] = {1, 2, 3, 4, 5}, high[] = {6, 7, 8, 9, 10};
    cr_assert_float_eq(mann_whitney_p_value(low, 5, high, 5), 2.0 / 252, 1e-15);
    cr_assert_float_eq(mann_whitney_p_value(high, 5, low, 5), 2.0 / 252, 1e-15);
}

Test(statistics, constant_values_show_nothing)
{
    const double constant[] = {0.1, 0.1, 0.1}, rising[] = {1, 2, 3};
    cr_assert_eq(mann_whitney_p_value(constant, 3, constant, 3), 1);
    cr_assert(isnan(pearson_correlation(constant, rising, 3)));
    cr_assert(isnan(spearman_correlation(rising, constant, 3)));
}
