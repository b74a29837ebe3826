/*
 * Reads single facts of a row's details by stepping over the rest, since decoding them would take ten times as long as
 * git needs to deliver them. It knows the compact JSON that notes have, and finds nothing in any other.
 */
#pragma once

#include "parsers/notes/scan.h"

#define BATCH_ID_SIZE 80

/* A struct batch with its samples still as text. The machine is empty if it is not known. */
struct paired_batch {
    char machine[BATCH_ID_SIZE], pair[BATCH_ID_SIZE];
    unsigned pass, size;
    const char *samples;
};

/* Where a row's samples and their origins start. Either may be NULL. */
struct sample_index {
    const char *samples, *origins;
};

struct batch_cursor {
    const struct sample_index *index;
    const char *metric, *batch, *samples;
};

/* How often the row was counted; 0 if it does not say. */
unsigned details_count_runs(const struct note_row *row);

/* Each is NULL if the row has none. */
char *details_group(const struct note_row *row);
char *details_hash(const struct note_row *row, const char *key);

unsigned details_per(const struct note_row *row);

/* What turns the row's totals of @metric into those for the iterations of @model, if that is a framework's. */
double details_scale(const struct note_row *row, const struct result *model, const char *metric);

/* The distance from the least to the greatest of its counts of @metric. */
double details_range(const struct note_row *row, const char *metric);

/* Whether the row has draws, or says why it has no more. This is quick, unlike what follows. */
bool details_mention_draws(const struct note_row *row);

/* The int64_t values of @metric under further draws; NULL if there are none. */
GArray *details_draws(const struct note_row *row, const char *metric);

/* Where the reasons for absent metrics start, for details_has(); NULL if there are none. */
const char *details_absences(const struct note_row *row);
bool details_has(const char *object, const char *key);

struct sample_index details_index(const struct note_row *row);
struct batch_cursor details_batches(const struct sample_index *index, const char *metric);

/* Passes over batches without a pair. False after the last one, and at one that is malformed. */
bool details_next_batch(struct batch_cursor *cursor, struct paired_batch *batch);

/* Fills batch->size @values. */
void details_samples(const struct paired_batch *batch, double *values);
