#include "compare/history/bisection.h"

#include <criterion/criterion.h>

#define COMMITS 200

struct line {
    double values[COMMITS]; /* NAN where the build fails */
    unsigned probes;
};

static bool read_line(const struct narrowing *narrowing G_GNUC_UNUSED, unsigned from, unsigned to,
                      bool decisive G_GNUC_UNUSED, struct reading *reading, void *data, GError **error G_GNUC_UNUSED)
{
    struct line *line = data;
    double change = relative_change(line->values[from], line->values[to]);
    enum verdict moved = change > 0 ? VERDICT_REGRESSED : VERDICT_IMPROVED;
    *reading = (struct reading){fabs(change) > 0.01 ? moved : VERDICT_UNCHANGED, change};
    if (isnan(line->values[to]))
        reading->verdict = VERDICT_FAILED;
    line->probes++;
    return true;
}

static struct narrowing search(struct line *line)
{
    struct narrowing narrowing = {.to = COMMITS - 1};
    read_line(&narrowing, 0, narrowing.to, false, &narrowing.whole, line, NULL);
    cr_assert(narrowing_run(&narrowing, read_line, line, NULL));
    return narrowing;
}

Test(bisection, finds_a_step_anywhere_despite_drift_and_broken_commits)
{
    for (unsigned culprit = 1; culprit < COMMITS; culprit++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(culprit);
        struct line line = {0};
        for (unsigned i = 0; i < COMMITS; i++) {
            bool broken = i && i + 1 < COMMITS && !g_rand_int_range(random, 0, 5);
            line.values[i] = broken ? NAN : (1000 + 0.2 * i) * (i < culprit ? 1 : culprit % 2 ? 1.1 : 0.8);
        }
        struct narrowing narrowing = search(&line);
        cr_assert(narrowing_succeeded(&narrowing) && narrowing.from < culprit && culprit <= narrowing.to, "culprit %u",
                  culprit);
        for (unsigned i = narrowing.from + 1; i < narrowing.to; i++)
            cr_assert(isnan(line.values[i]));
        cr_assert_leq(line.probes, 20);
    }
}

Test(bisection, blames_nobody_for_a_drift)
{
    struct line line = {0};
    for (unsigned i = 0; i < COMMITS; i++)
        line.values[i] = 1000 + 3 * i;
    struct narrowing narrowing = search(&line);
    cr_assert_not(narrowing_succeeded(&narrowing));
}

Test(bisection, follows_a_rise_from_zero)
{
    struct line line = {0};
    for (unsigned i = 77; i < COMMITS; i++)
        line.values[i] = i < 150 ? 64 : 640;
    cr_assert_eq(search(&line).to, 77);
}
