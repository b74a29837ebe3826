#include "parsers/trailers.h"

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
                                         "zip +5,5%", "zip +5% Ir", "zip +inf", "zip --5%"};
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
