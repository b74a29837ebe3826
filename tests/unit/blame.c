#include "compare/explain/blame.h"

#include "harness/process/scratch.h"
#include "tests/unit/profile_text.h"

#include <criterion/criterion.h>
#include <string.h>

#define SHOWN "/checkout"

static GPtrArray *random_lines(GRand *random, int most)
{
    static const char *const texts[] = {"a", " a", "b", "c", "}"};
    GPtrArray *lines = g_ptr_array_new();
    for (int count = g_rand_int_range(random, 0, most); count > 0; count--)
        g_ptr_array_add(lines, (char *)texts[g_rand_int_range(random, 0, G_N_ELEMENTS(texts))]);
    return lines;
}

static bool same_line(const GPtrArray *old, guint64 old_number, const GPtrArray *new, guint64 new_number)
{
    const char *first = old->pdata[old_number - 1], *second = new->pdata[new_number - 1];
    return first[strlen(first) - 1] == second[strlen(second) - 1];
}

Test(blame, lines_pair_in_order_with_as_few_touched_as_can_be)
{
    enum { MOST = 24 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GPtrArray) old = random_lines(random, MOST), new = random_lines(random, MOST);
        int common[MOST + 1][MOST + 1] = {0}, kept = 0;
        for (guint i = 1; i <= old->len; i++)
            for (guint j = 1; j <= new->len; j++)
                common[i][j] =
                    same_line(old, i, new, j) ? common[i - 1][j - 1] + 1 : MAX(common[i - 1][j], common[i][j - 1]);

        g_autoptr(GArray) pairs = line_pairs_new((const GPtrArray *[]){old, new});
        guint64 last[OLD_AND_NEW] = {0};
        items_foreach (const struct line_pair, pair, pairs) {
            for (int side = OLD; side <= NEW; side++)
                cr_assert(!pair->number[side] || pair->number[side] == ++last[side]);
            cr_assert(pair->touched || same_line(old, pair->number[OLD], new, pair->number[NEW]));
            kept += !pair->touched;
        }
        cr_assert(last[OLD] == old->len && last[NEW] == new->len &&kept == common[old->len][new->len]);
    }
}

/* Each line is "IR CALLS FRAME;FRAME", and each frame "FUNCTION@FILE:LINE". A file that is not absolute is in SHOWN. */
static struct contexts *contexts_from_text(const char *text)
{
    g_autoptr(profile) header = profile_from_text("version: 1\nevents: Ir Calls\n");
    struct contexts *contexts = contexts_new(header);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", 3), frames = g_strsplit(words[2], ";", -1);
        struct call_context *context = NULL;
        for (char **frame = frames; *frame; frame++) {
            g_auto(GStrv) parts = g_strsplit_set(*frame, "@:", 3);
            g_autofree char *file = g_canonicalize_filename(parts[1], SHOWN);
            struct site site = {.function = parts[0], .file = file, .line = g_ascii_strtoll(parts[2], NULL, 10)};
            context = contexts_enter(contexts, context, contexts_site(contexts, &site));
        }
        for (int event = 0; context && event < 2; event++)
            context->self[event] += g_ascii_strtoll(words[event], NULL, 10);
    }
    contexts_settle(contexts);
    return contexts;
}

/* The checkouts have one file, a.c, of these @sources. */
static struct explanation *blame(const char *const *sources, const char *old_stacks, const char *new_stacks)
{
    g_autoptr(contexts) old = contexts_from_text(old_stacks), new = contexts_from_text(new_stacks);
    g_autofree char *old_root = g_dir_make_tmp(NULL, NULL), *new_root = g_dir_make_tmp(NULL, NULL);
    struct source_root roots[] = {{SHOWN, old_root}, {SHOWN, new_root}};
    struct evidence sides[] = {{"old", "", old->profile, old->profile, old, true, 0},
                               {"new", "", new->profile, new->profile, new, true, 0}};
    for (int side = OLD; side <= NEW; side++) {
        g_autofree char *path = g_build_filename(roots[side].real, "a.c", NULL);
        cr_assert(g_file_set_contents(path, sources[side], -1, NULL));
    }
    struct explanation *result = explanation_new("title", sides);
    cr_assert(explanation_add_counts(result, sides, NULL, NULL));
    explanation_add_blame(result, sides, roots, 1);
    folder_remove(old_root);
    folder_remove(new_root);
    return result;
}

/* Each culprit with its rise, and in brackets each line that moved. */
static void assert_blames(const struct explanation *result, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    array_foreach (const struct culprit *culprit, result->culprits) {
        g_string_append_printf(text, "%s%s %+g", text->len ? ", " : "", culprit->name, rise(culprit->cost));
        items_foreach (const struct culprit_line, line, culprit->lines)
            if (rise(line->cost))
                g_string_append_printf(text, " [%s%d%s%s]", line->touched ? "*" : "", (int)line->number[NEW],
                                       line->callee ? " " : "", line->callee ? line->callee : "");
    }
    cr_assert_str_eq(text->str, expected);
}

static const char *const same[] = {"1\n2\n3\n4\n", "1\n2\n3\n4\n"};
static const char *const second_rewritten[] = {"1\n2\n3\n4\n", "1\nother\n3\n4\n"};

Test(blame, a_library_is_charged_to_the_line_that_called_it)
{
    g_autoptr(explanation) result =
        blame((const char *[]){"1\n2\n", "\xef\xbb\xbf"
                                         "1\r\nnew\r\n2\r\n"},
              "10 1 main@a.c:1;sum@a.c:2",
              "10 1 main@a.c:1;sum@a.c:3\n5 0 main@a.c:1;sum@a.c:2;copy<int>(int)@/usr/v.h:9\n"
              "95 1 main@a.c:1;sum@a.c:2;copy<int>(int)@/usr/v.h:9;malloc@/libc/m.c:1");
    assert_blames(result, "sum +100 [*2 copy]");
}

Test(blame, own_code_comes_first_and_only_what_matters)
{
    g_autoptr(explanation) result =
        blame(same, "900 1 fell@a.c:1\n5 1 still@a.c:4",
              "700 1 collect@/go/gc.go:1\n290 1 grew@a.c:2\n10 1 trifle@a.c:3\n5 1 still@a.c:4");
    assert_blames(result, "grew +290 [2], [outside your code] +700 [0 collect]");
}

Test(blame, an_edited_function_comes_before_those_that_pay_for_it)
{
    g_autoptr(explanation) result =
        blame(second_rewritten, "10 1 hash@a.c:2\n100 1 find@a.c:4", "20 1 hash@a.c:2\n190 1 find@a.c:4");
    assert_blames(result, "hash +10 [*2], find +90 [4]");
}

Test(blame, installed_packages_are_libraries_even_in_the_checkout)
{
    g_autoptr(explanation) result =
        blame(same, "1 1 main@a.c:1;pad@node_modules/p/index.js:1", "9 1 main@a.c:1;pad@node_modules/p/index.js:1");
    assert_blames(result, "main +8 [1 pad]");
    g_autoptr(explanation) copied =
        blame(same, "1 1 f@/env/lib/site-packages/a.c:3", "9 1 f@/env/lib/site-packages/a.c:3");
    assert_blames(copied, "f +8 [3]");
}

Test(blame, an_edited_caller_answers_for_the_calls_that_it_added)
{
    const char *old = "5 1 main@a.c:2\n10 10 main@a.c:3;step@a.c:4\n100 10 main@a.c:3;step@a.c:4;find@a.c:1";
    const char *more = "5 1 main@a.c:2\n10 20 main@a.c:3;step@a.c:4\n200 20 main@a.c:3;step@a.c:4;find@a.c:1";
    const char *dearer = "5 1 main@a.c:2\n10 10 main@a.c:3;step@a.c:4\n200 10 main@a.c:3;step@a.c:4;find@a.c:1";
    g_autoptr(explanation) edited = blame(second_rewritten, old, more);
    assert_blames(edited, "main +100 [3 step > find]");
    g_autoptr(explanation) unedited = blame(same, old, more);
    assert_blames(unedited, "find +100 [1]");
    g_autoptr(explanation) bystander = blame(second_rewritten, old, dearer);
    assert_blames(bystander, "find +100 [1]");
}

Test(blame, a_call_that_only_moved_is_not_blamed)
{
    g_autoptr(explanation) result = blame(second_rewritten, "900 1 before@a.c:2;work@a.c:3\n10 1 slow@a.c:4",
                                          "900 1 after@a.c:2;work@a.c:3\n20 1 slow@a.c:4");
    assert_blames(result, "slow +10 [4]");
}

Test(blame, an_edit_next_to_a_function_is_not_among_its_lines)
{
    g_autoptr(explanation) result = blame(second_rewritten, "1 1 slow@a.c:3", "9 1 slow@a.c:3");
    items_foreach (const struct culprit_line, line, ((struct culprit *)result->culprits->pdata[0])->lines)
        cr_assert_not(line->touched);
}

Test(blame, a_callee_with_a_small_part_in_a_line_is_not_named)
{
    g_autoptr(explanation) result =
        blame(same, "1 1 f@a.c:3",
              "3 1 f@a.c:3;a@/l.c:1\n2 1 f@a.c:3;b@/l.c:1\n2 1 f@a.c:3;c@/l.c:1\n2 1 f@a.c:3;d@/l.c:1\n"
              "2 1 f@a.c:3;e@/l.c:1\n2 1 f@a.c:3;g@/l.c:1\n2 1 f@a.c:3");
    assert_blames(result, "f +14 [3]");
}

Test(blame, a_renamed_function_is_compared_with_its_old_self)
{
    g_autoptr(explanation) result = blame(second_rewritten, "1 1 before@a.c:2\n900 0 before@a.c:3\n10 1 slow@a.c:4",
                                          "1 1 after@a.c:2\n900 0 after@a.c:3\n20 1 slow@a.c:4");
    assert_blames(result, "slow +10 [4]");
}

static double checked_total(const struct frame *frame, int side)
{
    double total = frame->self[side];
    array_foreach (const struct frame *child, frame->children)
        total += checked_total(child, side);
    cr_assert_eq(total, frame->total[side]);
    return total;
}

Test(blame, random_stacks_of_any_depth_add_up_and_count_recursion_once)
{
    enum { FUNCTIONS = 6 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 30; round++) {
        g_autoptr(GString) text = g_string_new("0 0 f0@a.c:1");
        double total = 0, inclusive[FUNCTIONS] = {0};
        for (int stack = 0; stack < 40; stack++) {
            int cost = g_rand_int_range(random, 1, 1000), seen = 0;
            g_string_append_printf(text, "\n%d 1 ", cost);
            for (int depth = stack ? g_rand_int_range(random, 1, 6) : 2 * STACK_DEPTH_LIMIT; depth > 0; depth--) {
                int function = g_rand_int_range(random, 0, FUNCTIONS);
                seen |= 1 << function;
                g_string_append_printf(text, "f%d@%sa.c:%d%s", function, function % 2 ? "/" : "",
                                       g_rand_int_range(random, 1, 3), depth > 1 ? ";" : "");
            }
            total += cost;
            for (int function = 0; function < FUNCTIONS; function++)
                inclusive[function] += seen >> function & 1 ? cost : 0;
        }
        g_autoptr(explanation) result = blame(second_rewritten, "1 1 f0@a.c:1;f0@a.c:1", text->str);
        cr_assert_eq(checked_total(result->stacks, NEW), total);
        array_foreach (const struct explained_function *function, result->functions)
            cr_assert_eq(function->inclusive[NEW], inclusive[function->name[1] - '0']);
    }
}
