/*
 * Reads the text of a git note. Scanning cuts the text up in place and parses no JSON, so that a long history can be
 * read at the speed of git; decoding gives the full model.
 *
 * Every later release must read this layout. A note is UTF-8, with an entry for each fingerprint and build:
 *
 *   benchgrind 1 COMMIT FINGERPRINT BUILD ROWS     the layout's number; FINGERPRINT and BUILD are hashes
 *   {"format":1,...}                               a result file without its commit and benchmarks
 *   ["Ir",["wall_ns","d4ebaea5403e"]]              the columns: a count, or a sample and a machine
 *
 * Each row is then a line of six fields, with tabs between them:
 *
 *   identity              JSON of its name, params, variant and region
 *   state                 failed, timeout, clock (its work follows the clock), or else its stability
 *   definition, outside   those two hashes, or "-"
 *   numbers               for each column the count, the median of that machine's samples, or "-"
 *   details               JSON of the rest of the row, as in a result file
 */
#pragma once

#include "parsers/model/error.h"
#include "parsers/model/results.h"

#define NOTE_MARK "benchgrind "
#define NOTE_LAYOUT 1
#define NOTE_LINES_BEFORE_ROWS 3
#define NOTE_NOTHING "-"
#define NOTE_CLOCK_BOUND "clock"

enum entry_state { ENTRY_SOUND, ENTRY_DAMAGED, ENTRY_LATER_LAYOUT };

/* The results of one commit under one fingerprint and build. Its strings point into the note. */
struct note_entry {
    enum entry_state state; /* only a sound entry has the fields below; note_next_row() may yet find it damaged */
    char *commit;
    char *fingerprint; /* see note_digest() */
    char *build;
    char *header;  /* JSON */
    char *columns; /* JSON; equal text means equal columns */
    unsigned rows_left;
    char *rest; /* for ENTRY_LATER_LAYOUT, all of the entry */
};

struct note_row {
    char *identity;   /* JSON; equal text means the same row */
    char *state;      /* a failed status, NOTE_CLOCK_BOUND, or else the stability */
    char *definition; /* HASH_DEFINITION, or NOTE_NOTHING */
    char *outside;    /* HASH_OUTSIDE, or NOTE_NOTHING */
    char *numbers;
    char *details; /* JSON */
};

/* A count, or the median of the samples that one machine took. */
struct note_column {
    char *metric;
    char *machine; /* NULL for a count; empty for samples whose machine is not known */
};

/* What stands for a fingerprint or a build in an entry's first line. */
char *note_digest(GTree *fields);

/* Takes the next entry off *@text, a note on @commit. False at the end. An entry about another commit is damaged. */
bool note_next_entry(char **text, const char *commit, struct note_entry *entry);

/* Whether the line that begins at @line has the shape of a row. Others are someone's remarks. */
bool note_is_row(const char *line);

/* False after the last row, and on finding the entry damaged. */
bool note_next_row(struct note_entry *entry, struct note_row *row);

/* An array of struct note_column; NULL if they are damaged. */
GArray *note_columns(const struct note_entry *entry);

/* Returns the end of the number at @text, which is NAN for NOTE_NOTHING. */
const char *note_read_number(const char *text, double *number);

/* Fills one number for each of @count columns, NAN where the row has none. False if they are damaged. */
bool note_numbers(const struct note_row *row, double *numbers, unsigned count);

struct result *note_decode_row(const struct note_row *row, const GArray *columns, GError **error);

/* All but the rows. */
struct results *note_decode_header(const struct note_entry *entry, GError **error);

/* Uses up the entry's rows. */
struct results *note_decode_entry(struct note_entry *entry, GError **error);
