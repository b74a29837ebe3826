/* A draw settles all that a harmless edit could change by accident: entropy, addresses, the places of code in the cache
 * and the predictor, and the schedule. Draw 0 leaves everything as it is. */
#pragma once

#include "pub_tool_basics.h"

enum lot { LOT_ENTROPY, LOT_SCHEDULE, LOT_PROGRAM, LOT_HEAP, LOT_CODE };

Bool draw_take_option(const HChar *option);

/* Reads --draw ahead of the other options, for what happens before the tool starts. */
void draw_read_early(void);

/* A fixed random number for each draw, kind and @index; 0 in draw 0. */
ULong draw_lot(enum lot kind, ULong index);

/* Where the instruction cache and the branch predictors take the code at @address to be. */
Addr draw_fetched_address(Addr address);
Addr draw_predicted_address(Addr address);

/* Where the search for lines that threads share takes the data at @address to be. Only the program's own moves. */
Addr draw_shared_address(Addr address);
void draw_note_program(Addr start, Addr end);
