/* The counts, by place in the source.
 *
 * Only misses are counted one by one. Each piece of straight code adds one to a counter of runs, which it shares with
 * all code of the same shape at the same place, and references are multiplied out at the end. Nothing belongs to a
 * translation, so code can be unloaded or generated without end in bounded memory. */
#pragma once

#include "pub_tool_basics.h"

/* In Cachegrind's order, where each kind of reference is followed by its misses. The last is our own. */
enum event {
    EVENT_IR,
    EVENT_I1MR,
    EVENT_ILMR,
    EVENT_DR,
    EVENT_D1MR,
    EVENT_DLMR,
    EVENT_DW,
    EVENT_D1MW,
    EVENT_DLMW,
    EVENT_BC,
    EVENT_BCM,
    EVENT_BI,
    EVENT_BIM,
    EVENT_CALLS,
    EVENT_COUNT
};

enum { SHAPE_MAX_ACCESSES = 16 };

/* The references that one run of a piece of code makes: up to SHAPE_MAX_ACCESSES to memory, and up to one branch. */
struct shape {
    UChar fetches, reads, writes, conditionals, indirects;
    UChar calls; /* fetches of the first instruction of a function */
};

/* A line, a function's share of a file, or the whole program, as --detail says. */
struct place {
    const HChar *file;
    const HChar *function;
    UInt line;
    struct piece *pieces;
    ULong counts[EVENT_COUNT]; /* misses only; costs_visit adds the references */
};

void costs_start(void);

/* The place of the instruction at @address. It lives for ever. */
struct place *costs_place(Addr address);

/* True if calls are counted and a function starts at @address. */
Bool costs_is_call(Addr address);

/* The counter that code of @shape at @place must add its runs to. */
ULong *costs_runs(struct place *place, struct shape shape);

struct shape_numbers {
    const UShort *numbers;
    UInt count;
};

/* The shapes of the whole program that costs_runs() was asked for since the last call; valid until it is next asked. */
struct shape_numbers costs_take_shapes(void);

/* Makes their counters count, for code that another run translated. */
void costs_use_shapes(struct shape_numbers given);

/* Calls @visit with each place and its counts so far, ordered by file, function and line. */
void costs_visit(void (*visit)(const struct place *place, const ULong counts[EVENT_COUNT], void *data), void *data);

/* Sets every count to zero. */
void costs_reset(void);

/* The name of @event, or NULL if it is not being counted. */
const HChar *costs_event_name(enum event event);
