/* The rule on draws, against made-up luck of several shapes. */
#include "compare/verdict/draw_rule.h"

#include <criterion/criterion.h>

#define COUNT 1e9
#define TRIES 1000
#define RISK 0.0002

/* A share of the count. */
typedef double luck_shape(GRand *random, double width);

static double bell(GRand *random, double width)
{
    return width * sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static double one_more_collection(GRand *random, double width)
{
    return g_rand_boolean(random) ? width : 0;
}

static double rare_collision(GRand *random, double width)
{
    return g_rand_int_range(random, 0, 10) ? 0 : width;
}

struct tally {
    unsigned alarms, regressed, draws;
};

/* Draws as a comparison does, where the sides' luck is unrelated. */
static struct tally try_many(luck_shape *shape, double width, double shift)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct threshold threshold = {.gates = true, .fraction = 0.01, .floor = 10};
    struct tally tally = {0};
    for (int i = 0; i < TRIES; i++) {
        g_autoptr(GArray) olds = g_array_new(FALSE, FALSE, sizeof(int64_t)), news = g_array_copy(olds);
        struct draws old = {COUNT * (1 + shape(random, width)), olds, 1};
        struct draws new = {COUNT * (1 + shift + shape(random, width)), news, 1};
        struct luck luck;
        while ((luck = luck_judge(old, new, threshold, RISK)).wanted) {
            cr_assert_gt(luck.wanted, olds->len);
            while (olds->len < luck.wanted) {
                g_array_append_vals(olds, &(int64_t){COUNT * (1 + shape(random, width))}, 1);
                g_array_append_vals(news, &(int64_t){COUNT * (1 + shift + shape(random, width))}, 1);
            }
        }
        tally.alarms += luck.reach > 0;
        tally.regressed += luck.verdict == VERDICT_REGRESSED;
        tally.draws += olds->len;
    }
    return tally;
}

Test(draw_rule, luck_of_any_width_raises_hardly_an_alarm)
{
    static const double widths[] = {0.003, 0.01, 0.03, 0.1};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        cr_expect_leq(try_many(bell, widths[i], 0).alarms, 2, "%g", widths[i]);
        cr_expect_leq(try_many(rare_collision, widths[i], 0).alarms, 2, "%g", widths[i]);
        cr_expect_leq(try_many(one_more_collection, widths[i], 0).alarms, 4, "%g", widths[i]);
    }
}

Test(draw_rule, twice_the_threshold_is_caught_through_moderate_luck)
{
    cr_expect_geq(try_many(bell, 0.003, 0.02).regressed, TRIES * 0.99);
    cr_expect_geq(try_many(bell, 0.006, 0.02).regressed, TRIES * 0.95);
    cr_expect_geq(try_many(rare_collision, 0.01, 0.02).regressed, TRIES * 0.95);
    cr_expect_geq(try_many(bell, 0.03, 0.2).regressed, TRIES * 0.99);
}

Test(draw_rule, without_luck_a_quiet_row_takes_no_draw_and_a_regression_four)
{
    cr_expect_eq(try_many(bell, 0, 0.002).draws, 0);
    cr_expect_eq(try_many(bell, 0, 0.009).draws, 2 * TRIES);
    cr_expect_eq(try_many(bell, 0, 0.009).alarms, 0);
    cr_expect_eq(try_many(bell, 0, 0.011).draws, 4 * TRIES);
    cr_expect_eq(try_many(bell, 0, 0.011).regressed, TRIES);
}
