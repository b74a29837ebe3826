/* One reader for each foreign format. An error that has a place starts with the line and a colon. */
#pragma once

#include "parsers/import/rows.h"
#include "parsers/model/json_values.h"
#include "parsers/model/profile.h"

bool criterion_sample_recognise(json_t *root);
bool criterion_sample_read(json_t *root, struct rows *rows, GError **error);
bool google_benchmark_recognise(json_t *root);
bool google_benchmark_read(json_t *root, struct rows *rows, GError **error);
bool hyperfine_recognise(json_t *root);
bool hyperfine_read(json_t *root, struct rows *rows, GError **error);
bool jmh_recognise(json_t *root);
bool jmh_read(json_t *root, struct rows *rows, GError **error);
bool pytest_benchmark_recognise(json_t *root);
bool pytest_benchmark_read(json_t *root, struct rows *rows, GError **error);
bool tinybench_recognise(json_t *root);
bool tinybench_read(json_t *root, struct rows *rows, GError **error);
bool vitest_recognise(json_t *root);
bool vitest_read(json_t *root, struct rows *rows, GError **error);
bool vitest_tests_recognise(json_t *root);
bool vitest_tests_read(json_t *root, struct rows *rows, GError **error);

/* Google Benchmark writes NaN and Infinity bare. This blanks them to empty strings, and moves nothing. */
void google_benchmark_mend(char *text);

/* The latest sample.json of each benchmark under @folder, or that of @folder itself. */
GPtrArray *criterion_find_samples(const char *folder);

/* These take valid UTF-8, and lines have no ends. */
bool catch2_xml_recognise(const char *text);
bool catch2_xml_read(const char *text, struct rows *rows, GError **error);
bool catch2_console_recognise(char **lines);
bool catch2_console_read(char **lines, struct rows *rows, GError **error);
bool criterion_recognise(char **lines);
bool criterion_read(char **lines, struct rows *rows, GError **error);
bool criterion_messages_recognise(char **lines);
bool criterion_messages_read(char **lines, struct rows *rows, GError **error);
bool ghc_notes_recognise(char **lines);
bool ghc_notes_read(char **lines, struct rows *rows, GError **error);
bool go_recognise(char **lines);
bool go_read(char **lines, struct rows *rows, GError **error);
bool go_events_recognise(char **lines);
bool go_events_read(char **lines, struct rows *rows, GError **error);
bool libtest_recognise(char **lines);
bool libtest_read(char **lines, struct rows *rows, GError **error);
bool libtest_events_recognise(char **lines);
bool libtest_events_read(char **lines, struct rows *rows, GError **error);

/* Adds no row if the lines have nothing of perf's. */
bool perf_stat_read(char **lines, struct rows *rows, GError **error);

/* Completes @profile, which was read from @path, and adds its row. @head is the start of that file. */
bool valgrind_profile_read(struct profile *profile, const char *path, const char *head, struct rows *rows,
                           GError **error);
