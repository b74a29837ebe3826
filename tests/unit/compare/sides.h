/* Sides for tests, written as JSON with ' for ". */
#pragma once

#include "compare/report/report.h"

#include <criterion/criterion.h>
#include <string.h>

/* @rows are the members of the "benchmarks" list. */
struct results *side_of(const char *rows);

/* Fails the test if the sides are refused. */
struct comparison *compare_sides(struct results *old, struct results *new, struct rules rules);
struct comparison *compare_rows(const char *old, const char *new, struct rules rules);

struct row *row_at(const struct comparison *comparison, unsigned index);

/* Appends one pair of samples of @metric, taken on @machine. */
void add_pair(struct result *old, struct result *new, const char *metric, const char *machine, double before,
              double after);

char *render(const struct comparison *comparison, const char *format);

#define assert_contains(text, part) cr_assert(strstr(text, part), "expected '%s' in:\n%s", part, text)
#define assert_lacks(text, part) cr_assert_not(strstr(text, part), "did not expect '%s' in:\n%s", part, text)
