/* Results that an importer is filling. */
#pragma once

#include "parsers/model/error.h"
#include "parsers/model/results.h"

struct rows {
    struct results *results;
    GHashTable *by_key;
    char *file; /* its last component */
};

struct rows rows_start(const char *path);
void rows_clear(struct rows *rows);
DEFINE_AUTO(rows)

/* Takes over @row, and returns it or the row with the same identity that was there first. */
struct result *rows_add(struct rows *rows, struct result *row);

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
