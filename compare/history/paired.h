/*
 * Paired runs of two commits. Both keep their samples under a pair id that starts with "OLD..NEW/", where each is
 * SHORT_COMMIT digits of a commit.
 */
#pragma once

#include "compare/history/history.h"
#include "parsers/notes/scan.h"

/* Two commits on which a row was timed in pairs. */
struct timing {
    unsigned from, to;
    unsigned runs;
};

/* Brings the two sides together while notes come in, the newest first. */
struct pairing;

struct pairing *pairing_new(struct history *history);
void pairing_free(struct pairing *pairing);

/* Learns the classes of @machines, as struct results has them. */
void pairing_add_machines(struct pairing *pairing, GHashTable *machines);

void pairing_add_row(struct pairing *pairing, struct track *track, const struct note_row *row, unsigned commit);

/* Call it after each note. Adds to the tracks' timings. */
void pairing_settle(struct pairing *pairing);

/* Adds a confirmed or suspected struct step to @steps for each metric and timing with a median past its threshold. */
void pairing_judge(const struct pairing *pairing, const struct rules *rules, GPtrArray *steps);
