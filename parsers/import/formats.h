/* One reader for each foreign format. An error that has a place starts with the line and a colon. */
#pragma once

#include "parsers/import/rows.h"
#include "parsers/model/json_values.h"
#include "parsers/model/profile.h"

bool hyperfine_read(json_t *root, struct rows *rows, GError **error);
bool google_benchmark_read(json_t *root, struct rows *rows, GError **error);

/* Google Benchmark writes NaN and Infinity bare. This blanks them to empty strings, and moves nothing. */
void google_benchmark_mend(char *text);

/* These two take valid UTF-8 without line ends. */
bool ghc_notes_recognise(char **lines);
bool ghc_notes_read(char **lines, struct rows *rows, GError **error);

/* Adds no row if the lines have nothing of perf's. */
bool perf_stat_read(char **lines, struct rows *rows, GError **error);

/* Completes @profile, which was read from @path, and adds its row. @head is the start of that file. */
bool valgrind_profile_read(struct profile *profile, const char *path, const char *head, struct rows *rows,
                           GError **error);
