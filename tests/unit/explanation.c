#include "compare/explain/estimated_stacks.h"
#include "compare/explain/times.h"
#include "compare/explain/view.h"
#include "tests/unit/profile_text.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#define GRAPH "version: 1\nevents: Ir\n"

static struct explanation *explain_profiles(struct profile *old, struct profile *new, const char *metric,
                                            GError **error)
{
    struct evidence sides[] = {{"old", old->command, old, .graph = old}, {"new", new->command, new, .graph = new}};
    g_autoptr(explanation) result = explanation_new("title", sides);
    if (!explanation_add_counts(result, sides, metric, error))
        return NULL;
    explanation_sort(result, RANK_SELF);
    return g_steal_pointer(&result);
}

static struct explanation *explain_by(const char *old_text, const char *new_text, const char *metric, GError **error)
{
    g_autoptr(profile) old = profile_from_text(old_text);
    g_autoptr(profile) new = profile_from_text(new_text);
    return explain_profiles(old, new, metric, error);
}

static struct explanation *explain(const char *old, const char *new)
{
    return explain_by(old, new, NULL, NULL);
}

static struct explained_function *named(const struct explanation *result, const char *name)
{
    struct explained_function *function = g_hash_table_lookup(result->by_name, name);
    cr_assert(function, "no function '%s'", name);
    return function;
}

static void assert_pair(const double values[OLD_AND_NEW], double old, double new)
{
    cr_assert(values[OLD] == old && values[NEW] == new, "%g, %g instead of %g, %g", values[OLD], values[NEW], old, new);
}

Test(explanation, matches_functions_across_paths_suffixes_and_hashes)
{
    g_autoptr(explanation) result =
        explain(GRAPH "fl=/a/x.c\nfn=fill.isra.0\n1 10\nfn=q::r::h0123456789abcdef\n1 7\nfn=gone\n1 40\n",
                GRAPH "fl=/b/x.c\nfn=fill.constprop.1\n1 30\nfl=/b/inline.h\nfn=fill.cold\n1 20\n"
                      "fn=_ZN1q1r17hfedcba9876543210E\n1 7\n");
    cr_assert_eq(result->functions->len, 3);
    assert_pair(named(result, "fill")->self[0], 10, 50);
    assert_pair(named(result, "q::r")->self[0], 7, 7);
    cr_assert_eq(result->functions->pdata[0], named(result, "fill"), "of equal changes, the rise comes first");
    cr_assert_eq(result->functions->pdata[1], named(result, "gone"));
    cr_assert(isnan(named(result, "fill")->calls[NEW]) && isnan(named(result, "fill")->inclusive[NEW]));
}

Test(explanation, groups_stripped_code_by_object)
{
    g_autoptr(explanation) result =
        explain("cmd: ./one 5\n" GRAPH "ob=/a/one\nfn=0x10\n0 1\nfn=0x20'2\n0 2\nob=/a/libz.so.1.2\nfn=0x10\n0 8\n",
                "cmd: ./two 5\n" GRAPH "fl=/b/two\nfn=???\n0 5\nfl=/b/libz.so.1.3\nfn=???\n0 9\n");
    cr_assert_eq(result->functions->len, 2);
    assert_pair(named(result, "[unnamed code in one or two]")->self[0], 3, 5);
    assert_pair(named(result, "[unnamed code in libz.so]")->self[0], 8, 9);
}

Test(explanation, a_function_in_pieces_is_called_once_for_each_call)
{
    const char *text = GRAPH "fn=main\n1 1\ncfn=f\ncalls=10 0\n1 95\ncfn=f.part.0\ncalls=3 0\n1 30\n"
                             "fn=f\n1 20\ncfn=f.part.0\ncalls=7 0\n1 75\n"
                             "fn=f.part.0\n1 100\ncfn=f.part.0.cold\ncalls=1 0\n1 5\nfn=f.part.0.cold\n1 5\n";
    g_autoptr(explanation) result = explain(text, text);
    assert_pair(named(result, "f")->calls, 13, 13);
    assert_pair(named(result, "f")->inclusive, 125, 125);
}

Test(explanation, entries_count_as_calls_unless_pieces_make_them_ambiguous)
{
    g_autoptr(explanation) result =
        explain("version: 1\nevents: Ir Calls\nfn=f\n1 9 3\nfn=f.cold\n1 1 1\nfn=g\n1 9 3\nfn=g.part.0\n1 9 2\n",
                "version: 1\nevents: Ir Calls\nfn=f.isra.0\n1 9 4\nfn=g.part.0\n1 9 2\nfn=h\n1 1 1\n");
    cr_assert_eq(result->events->len, 1);
    assert_pair(named(result, "f")->calls, 3, 4);
    assert_pair(named(result, "h")->calls, 0, 1);
    cr_assert(isnan(named(result, "g")->calls[OLD]) && named(result, "g")->calls[NEW] == 2);
}

Test(explanation, unmarked_recursion_costs_no_more_than_its_cycle)
{
    const char *text = GRAPH "fn=main\n1 1000\ncfn=a\ncalls=0 0\n1 65\nfn=a\n1 30\ncfn=b\ncalls=0 0\n1 105\n"
                             "fn=b\n1 30\ncfn=a\ncalls=0 0\n1 70\ncfn=leaf\ncalls=0 0\n1 5\nfn=leaf\n1 5\n";
    g_autoptr(explanation) result = explain(text, text);
    assert_pair(named(result, "a")->inclusive, 65, 65);
    assert_pair(named(result, "main")->inclusive, 1065, 1065);
    cr_assert_not(result->has_calls, "a sampler's calls=0 is no count");
}

Test(explanation, derives_cycles_and_refuses_what_cannot_be_compared)
{
#define ALL "version: 1\nevents: Ir I1mr ILmr D1mr DLmr D1mw DLmw Bcm Bim\n"
    g_autoptr(explanation) result = explain_by(ALL "fn=f\n1 5 1 1\n", ALL "fn=f\n1 5 0 0 0 0 0 0 2\n", "est.cyc", NULL);
    assert_pair(named(result, "f")->self[result->metric], 115, 25);

    static const char *const cases[][4] = {
        {GRAPH, "version: 1\nevents: Dr\n", NULL, "no event in common"},
        {GRAPH, ALL, "D1mr", "unknown count 'D1mr'"},
        {"desc: D1 cache: 32768 B\n" ALL, "desc: D1 cache: 65536 B\n" ALL, "D1mr", "different caches"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(explain_by(cases[i][0], cases[i][1], cases[i][2], &error));
        cr_assert(strstr(error->message, cases[i][3]), "%s", error->message);
    }
}

enum { FUNCTIONS = 7 };

/* A random run, recorded as Callgrind would, with the true answers beside it. */
struct run {
    GRand *random;
    struct profile *profile;
    int active[FUNCTIONS];
    double calls[FUNCTIONS], inclusive[FUNCTIONS];
};

static int64_t run_function(struct run *run, struct profile_function *caller, int number, int depth)
{
    bool reentered = run->active[number]++;
    g_autofree char *name = g_strdup_printf("f%d%s", number, reentered ? "'2" : "");
    const char *unknown = profile_intern(run->profile, PROFILE_UNKNOWN);
    struct profile_function *function =
        profile_function(run->profile, unknown, unknown, profile_intern(run->profile, name));
    int64_t cost = g_rand_int_range(run->random, 1, 100000);
    function->self[0] += cost;
    run->profile->totals[0] += cost;
    for (int calls = depth ? g_rand_int_range(run->random, !caller, 4) : 0; calls > 0; calls--)
        cost += run_function(run, function, g_rand_int_range(run->random, 0, FUNCTIONS), depth - 1);

    run->active[number]--;
    run->inclusive[number] += reentered ? 0 : cost;
    if (caller) {
        run->calls[number]++;
        profile_call(run->profile, caller, function)->count++;
        profile_call(run->profile, caller, function)->inclusive[0] += cost;
    }
    return cost;
}

static double checked_total(const struct frame *frame, int side)
{
    double total = frame->self[side];
    for (guint i = 0; i < frame->children->len; i++)
        total += checked_total(frame->children->pdata[i], side);
    cr_assert_float_eq(total, frame->total[side], 0.01, "%s", frame->name);
    return total;
}

Test(explanation, random_recursion_gives_exact_calls_and_inclusive_costs_and_whole_stacks)
{
    for (guint32 seed = 1; seed <= 100; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct run runs[OLD_AND_NEW];
        for (int side = OLD; side <= NEW; side++) {
            runs[side] = (struct run){.random = random, .profile = profile_from_text(GRAPH)};
            run_function(&runs[side], NULL, 0, 1 + seed % 7);
        }
        g_autoptr(explanation) result = explain_profiles(runs[OLD].profile, runs[NEW].profile, NULL, NULL);
        array_foreach (const struct explained_function *function, result->functions) {
            int number = function->name[1] - '0';
            assert_pair(function->calls, runs[OLD].calls[number], runs[NEW].calls[number]);
            assert_pair(function->inclusive, runs[OLD].inclusive[number], runs[NEW].inclusive[number]);
        }
        g_autoptr(frame) root = estimated_stacks_new(result);
        for (int side = OLD; side <= NEW; side++) {
            cr_assert_float_eq(checked_total(root, side), runs[side].profile->totals[0], 0.01);
            profile_free(runs[side].profile);
        }
    }
}

Test(explanation, a_chain_of_calls_may_be_of_any_length)
{
    enum { LENGTH = 50000 };
    g_autoptr(GString) text = g_string_new(GRAPH);
    for (int i = 0; i < LENGTH; i++)
        g_string_append_printf(text, "fn=f%d\n1 1\ncfn=f%d\ncalls=1 0\n1 %d\n", i, i + 1, LENGTH - i - 1);
    g_autoptr(explanation) result = explain(text->str, text->str);
    assert_pair(named(result, "f0")->inclusive, LENGTH, LENGTH);
    g_autoptr(frame) root = estimated_stacks_new(result);
    cr_assert_eq(checked_total(root, NEW), LENGTH);
}

/* Forty functions of 200 samples each, on a machine whose speed drifts from pair to pair and from run to run. */
static struct explanation *sample_pairs(guint32 seed, double slowdown_of_f7)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct explanation *result = explanation_new("title", (struct evidence[OLD_AND_NEW]){{0}});
    g_autoptr(profile) old = profile_from_text("version: 1\nevents: count ns\n");
    g_autoptr(profile) new = profile_from_text("version: 1\nevents: count ns\n");
    for (int pair = 0; pair < 15; pair++) {
        double drift = g_rand_double_range(random, 1, 1.5);
        for (int side = OLD; side <= NEW; side++) {
            struct profile *sum = side == OLD ? old : new;
            for (int i = 0; i < 40; i++) {
                g_autofree char *name = g_strdup_printf("f%d", i);
                const char *interned = profile_intern(sum, name);
                int64_t samples =
                    200 * drift * g_rand_double_range(random, 0.8, 1.2) * (side == NEW && i == 7 ? slowdown_of_f7 : 1);
                costs_add(profile_function(sum, interned, interned, interned)->self,
                          (int64_t[]){samples, samples * 1000}, 2);
            }
        }
        explanation_add_sampled_pair(result, (const struct profile *[]){old, new}, 0, 1, NULL);
    }
    explanation_sort(result, RANK_TIME);
    return result;
}

Test(explanation, sampled_noise_is_seldom_sure_and_a_real_change_comes_first)
{
    int alarms = 0, covered = 0;
    for (guint32 seed = 1; seed <= 50; seed++) {
        g_autoptr(explanation) same = sample_pairs(seed, 1);
        alarms += ((struct explained_function *)same->functions->pdata[0])->time.sure;
        covered += fabs(named(same, "f3")->time.mean[OLD] - 249500) <= named(same, "f3")->time.error[OLD];
        g_autoptr(explanation) slower = sample_pairs(seed, 1.6);
        cr_assert(slower->functions->pdata[0] == named(slower, "f7") && named(slower, "f7")->time.sure);
    }
    cr_assert_leq(alarms, 2);
    cr_assert_geq(covered, 44);
}
