/*
 * Picks single facts out of a row's details without decoding them, which would take ten times as long as git needs to
 * deliver them. It relies on the compact JSON that note_append_entry() writes, and finds nothing in any other.
 */
#ifndef PARSERS_NOTES_GLANCE_H
#define PARSERS_NOTES_GLANCE_H

#include "parsers/notes/scan.h"

#define GLANCE_ID_SIZE 80

/* A struct batch with its samples still as text. Ids that are absent are empty. */
struct glanced_batch {
    char machine[GLANCE_ID_SIZE], pair[GLANCE_ID_SIZE];
    unsigned pass, size;
    const char *samples;
};

struct batch_cursor {
    const char *batches, *samples;
};

/* How often the row was counted; 0 if it does not say. */
unsigned glance_count_runs(const struct note_row *row);

/* The distance from the least to the greatest of its counts of @metric. */
double glance_range(const struct note_row *row, const char *metric);

struct batch_cursor glance_batches(const struct note_row *row, const char *metric);

/* False after the last batch, and at one that is malformed. */
bool glance_next_batch(struct batch_cursor *cursor, struct glanced_batch *batch);

/* Fills batch->size @values. */
void glance_samples(const struct glanced_batch *batch, double *values);

#endif
