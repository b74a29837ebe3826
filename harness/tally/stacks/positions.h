/* Where a cost arose or a call was made. Positions are numbered from 1, and equal ones have one number. */
#pragma once

#include "pub_tool_basics.h"

enum position_kind {
    POSITION_CODE,   /* an instruction, which the reader names */
    POSITION_SOURCE, /* a line in a language that has a runtime */
    POSITION_LABEL,
};

struct position {
    enum position_kind kind;
    UInt inlined_at; /* of a source line: the position of the call that was compiled away, or 0 */
    union {
        struct {
            UInt object;  /* 0 for generated code */
            Addr address; /* as linked */
            Addr loaded;  /* where it was first seen */
        };
        struct {
            UInt line;
            const HChar *file, *name; /* from positions_text(); a label has only a name */
        };
    };
};

enum { POSITION_BITS = 22 };

void positions_start(void);

/* When there is no more room, these give a label that says so. */
UInt position_of_code(UInt object, Addr address, Addr loaded);
UInt position_of_source(const HChar *file, const HChar *function, UInt line, UInt inlined_at);
UInt position_of_label(const HChar *text);

/* A copy of a source position for each @key and @offset, whose line is set later. */
UInt position_like(UInt source, ULong key, UInt offset);
void position_set_line(UInt copy, UInt line);

/* A cost here belongs to the call that led to it. */
extern UInt position_of_caller;

/* Stands for all that there was no room to tell apart. */
extern UInt position_of_rest;

const struct position *position_get(UInt number);

/* One more than the highest number. */
UInt positions_end(void);

/* The one lasting copy of the @length bytes at @text, with a NUL after them. */
const HChar *positions_text(const HChar *text, SizeT length);
