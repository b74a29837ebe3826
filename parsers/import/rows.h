/* Results that an importer is filling. */
#pragma once

#include "parsers/import/import.h"
#include "parsers/import/values.h"

struct rows {
    struct results *results;
    GHashTable *by_key;
    char *folder, *file;  /* of the path */
    GHashTable *mentions; /* name to how often this run has had it */
    GArray *timings;      /* struct timing */
};

struct rows rows_start(const char *path);
void rows_clear(struct rows *rows);
DEFINE_AUTO(rows)

/* Takes over @row, and returns it or the row with the same identity that was there first. */
struct result *rows_add(struct rows *rows, struct result *row);

/* Namesakes in one run of a suite are "map", "map #2" and so on. Those of later runs are the same rows again. */
struct result *rows_add_numbered(struct rows *rows, const char *name);
void rows_start_run(struct rows *rows);

/* Adds a sample of wall_ns. Iterations that are not positive become 0. */
bool rows_add_timing(struct rows *rows, struct timing timing, GError **error);

/* The row of this command, or of the file if @command is NULL or empty. */
struct result *rows_of_command(struct rows *rows, const char *command);

/* Adds a sample. What cannot be one, being negative or not finite, is left out and gives NULL. */
struct series *row_add_sample(struct result *row, const char *metric, double value);

/* Marks the row as failed, but keeps what the file says of it. */
void row_mark_failed(struct result *row, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Call it once the row has all else. One that was measured as well fails: what it left out may be the slow part. */
void row_mark_skipped(struct result *row, const char *reason);

/* Far above what any tool writes. It bounds the time of looking a metric up by name. */
#define MAX_METRICS 1000
bool row_check_size(const struct result *row, GError **error);
