/* The state that the three files of the profile reader share. */
#pragma once

#include "parsers/profile/reader.h"

enum name_table { NAMES_OBJECTS, NAMES_FILES, NAMES_FUNCTIONS, NAME_TABLES };

enum name_slot {
    SLOT_OBJECT,
    SLOT_FUNCTION_FILE,
    SLOT_FUNCTION,
    SLOT_LINE_FILE,
    SLOT_CALLEE_OBJECT,
    SLOT_CALLEE_FILE,
    SLOT_CALLEE,
    SLOT_JUMP_TARGET,
    NAME_SLOTS
};

/* The writer decides which closing line must be there, and so how a file that was cut short is noticed. */
enum profile_writer {
    WRITER_CACHEGRIND, /* assumed until something only Callgrind's format has; ends with "summary:" */
    WRITER_CALLGRIND,  /* ends each part with "totals:" */
    WRITER_OTHER,      /* Callgrind's format, where both are optional */
};

struct profile_parser {
    struct profile *profile;
    const char *path;
    enum profile_detail detail;
    enum profile_writer writer;
    GString *command; /* while "cmd:" may go on in the next line */

    guint positions;
    int line_position; /* which of them is the line number; -1 if none */
    uint64_t line_number;

    GHashTable *aliases[NAME_TABLES];
    const char *names[NAME_SLOTS];
    struct profile_function *function; /* NULL until a cost needs it */
    bool in_call;                      /* the next cost line belongs to a "calls=" */
    int64_t call_count;

    bool has_costs;
    bool part_announced; /* by "part:", and not yet closed */
    bool part_open;
    int64_t part_sums[PROFILE_EVENT_LIMIT];
    int64_t part_summary[PROFILE_EVENT_LIMIT];
    bool has_summary;
};

/* Each takes one line without its ending. Errors do not yet name the place. */
bool profile_parse_header(struct profile_parser *parser, char *line, GError **error);
bool profile_parse_costs(struct profile_parser *parser, const char *line, GError **error);
bool profile_parse_assignment(struct profile_parser *parser, const char *key, const char *value, GError **error);

/* Takes @line as more of "cmd:", unless it starts the next header. */
bool profile_continue_command(struct profile_parser *parser, const char *line);

/* Checks what must hold at the end of the file. */
bool profile_parse_end(struct profile_parser *parser, GError **error);

/* Reads up to one count for each event from @text. Returns how many there were, or -1. */
int profile_parse_counts(const struct profile_parser *parser, const char *text, int64_t *counts, GError **error);

static inline void profile_note_callgrind_format(struct profile_parser *parser)
{
    if (parser->writer == WRITER_CACHEGRIND)
        parser->writer = WRITER_OTHER;
}

static inline bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static inline const char *skip_blanks(const char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}
