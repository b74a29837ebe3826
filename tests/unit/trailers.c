#include "parsers/trailers.h"
#include "harness/app/gate/reverts.h"

#include <criterion/criterion.h>
#include <math.h>

Test(trailers, are_read_as_people_and_squashes_write_them)
{
    static const struct {
        const char *message, *glob, *metric;
        double bound;
    } cases[] = {
        {"Subject\n\nBenchmark-Accept: zip-*\n", "zip-*", NULL, INFINITY},
        {"Benchmark-Accept: zip Ir +5%", "zip", "Ir", 0.05},
        {"Squash\n\n    benchmark-accept:\tzip IR 2.5 %\r\n\nMore text", "zip", "Ir", 0.025},
        {"* Benchmark-Accept : 'a b' +50%", "a b", NULL, 0.5},
        {"Benchmark-Accept: zip Time", "zip", "time", INFINITY},
        {"Benchmark-Accept: 7z est_cycles -30% # faster", "7z", "est_cycles", -0.3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) trailers = trailers_parse(cases[i].message, NULL);
        cr_assert_eq(trailers->len, 1, "%s", cases[i].message);
        const struct trailer *trailer = trailers->pdata[0];
        cr_assert_str_eq(trailer->glob, cases[i].glob);
        cr_assert(!g_strcmp0(trailer->metric, cases[i].metric) && trailer->bound == cases[i].bound, "%s",
                  cases[i].message);
    }
}

Test(trailers, that_make_no_sense_accept_nothing_and_say_why)
{
    static const char *const values[] = {"",          "''",         "'zip",     "zip Irr +5%", "zip Ir five",
                                         "zip +5,5%", "zip +5% Ir", "zip +inf", "zip --5%",    "zip Ir 5000",
                                         "zip +5"};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_autofree char *message = g_strconcat("Benchmark-Accept: ", values[i], NULL);
        g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GPtrArray) trailers = trailers_parse(message, problems);
        cr_assert(!trailers->len && problems->len == 1, "%s", message);
    }
}

Test(trailers, are_not_found_in_prose_or_quotations)
{
    g_autoptr(GPtrArray) trailers = trailers_parse("Drop Benchmark-Accept: *\n> Benchmark-Accept: *\n"
                                                   "# Benchmark-Accept: *\nBenchmark-Accepted: *",
                                                   NULL);
    cr_assert_eq(trailers->len, 0);
}

#define ACCEPT "Benchmark-Accept: zip"
#define SQUASHED(digit) "\ncommit " digit "000000000000000000000000000000000000000\nAuthor: A <a@b>\nDate:   today\n\n"

Test(trailers, count_in_a_squash_but_not_as_an_example)
{
    static const struct {
        const char *message;
        unsigned found;
    } cases[] = {
        {"Slow\n\nSince it is safer:\n" ACCEPT "\nSigned-off-by: A <a@b>\n", 1},
        {"Slow\n\nIt is safer.\n" ACCEPT "\n\nAnd simpler.", 1},
        {"Title (#1)\n\n* Slow\n\nThe cost:\n\n" ACCEPT "\n\n* Tidy\n\nMore.\n\n---------\n\nCo-authored-by: A", 1},
        {"Title\n\nThe changes.\n- Slow\n  " ACCEPT "\n", 1},
        {"Squashed:\n" SQUASHED("2") "    Tidy\n" SQUASHED("1") "    Slow\n    \n    Safer.\n    \n    " ACCEPT "\n",
         1},
        {"Document\n\n```\ncode\n```\n\n" ACCEPT, 1},
        {"Document\n\nFor example\n\n    " ACCEPT "\n", 0},
        {"Document\n\nWrite:\n\n" ACCEPT "\n\nand push.", 0},
        {"Document\n\nA line such as\n" ACCEPT "\naccepts it.", 0},
        {"Document\n\n```text\n\n* " ACCEPT "\n```\n", 0},
        {"Title (#1)\n\n<!-- If it is slower, add\n\n" ACCEPT "\n-->\n", 0},
        {"Squashed:\n" SQUASHED("1") "    Document\n    \n    For example\n    \n        " ACCEPT "\n", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GPtrArray) trailers = trailers_parse(cases[i].message, problems);
        cr_assert(trailers->len == cases[i].found && problems->len == !cases[i].found, "%s", cases[i].message);
    }
}

#define SLOW "Slow\n\n" ACCEPT
#define REVERT(id) "Revert \"Slow\"\n\nThis reverts commit " id ".\n"

Test(trailers, go_with_a_commit_that_stays_reverted)
{
    /* Commits have the ids aaaaaaa, bbbbbbb and so on. Each follows the one before, unless it names its parents. */
    static const struct {
        unsigned left;
        struct {
            const char *message, *parents;
        } log[4];
    } cases[] = {
        {0, {{SLOW, NULL}, {"Undo\n\nThis reverts commit aaaaaaa (Slow, 2020-01-01).", NULL}}},
        {0, {{SLOW, NULL}, {REVERT("1234567"), NULL}}},
        {1, {{SLOW, NULL}, {"Tidy", NULL}, {"Undo\n\nThis reverts commit bbbbbbb.", NULL}}},
        {1, {{SLOW, NULL}, {REVERT("aaaaaaa"), NULL}, {SLOW, NULL}}},
        {1, {{SLOW, NULL}, {REVERT("aaaaaaa"), NULL}, {"Reapply \"Slow\"\n\nThis reverts commit 1234567.", NULL}}},
        {0, {{"Title (#1)\n\n* " SLOW "\n\n* " REVERT("1234567"), NULL}}},
        {0, {{"Title (#1)\n\n* " SLOW, NULL}, {"Revert \"Title (#1)\" (#2)", NULL}}},
        {0,
         {{"Squashed:\n" SQUASHED("2") "    Undo\n\n    This reverts commit 1000000.\n" SQUASHED(
               "1") "    Slow\n\n    " ACCEPT,
           NULL}}},
        {1,
         {{SLOW, NULL},
          {SLOW, NULL},
          {"Merge", "aaaaaaa bbbbbbb"},
          {"Undo\n\nThis reverts commit ccccccc, reversing\nchanges made to aaaaaaa.", NULL}}},
    };
    static char *const ids[] = {"0000000", "aaaaaaa", "bbbbbbb", "ccccccc", "ddddddd"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct commit commits[G_N_ELEMENTS(cases[i].log)];
        g_autoptr(GPtrArray) log = g_ptr_array_new();
        for (size_t j = 0; j < G_N_ELEMENTS(commits) && cases[i].log[j].message; j++) {
            const char *parents = cases[i].log[j].parents ? cases[i].log[j].parents : ids[j];
            commits[j] = (struct commit){.id = ids[j + 1],
                                         .parents = g_strsplit(parents, " ", -1),
                                         .message = g_strdup(cases[i].log[j].message)};
            g_ptr_array_add(log, &commits[j]);
        }
        log_forget_reverted(log, NULL);
        unsigned left = 0;
        for (guint j = 0; j < log->len; j++) {
            g_autoptr(GPtrArray) trailers = trailers_parse(commits[j].message, NULL);
            left += trailers->len;
            g_strfreev(commits[j].parents);
            g_free(commits[j].message);
        }
        cr_assert_eq(left, cases[i].left, "case %zu", i);
    }
}
