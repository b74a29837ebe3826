/* Translating is most of the cost of a short run, so finished translations are kept from run to run.
 *
 * One is used again only by the same build of tally, with the same settings, for the same bytes of a read-only file at
 * the same address, where nothing is being watched. It is then what VEX would make again, which --check-ir verifies. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

Bool translations_take_option(const HChar *option);
void translations_print_usage(void);

/* Call once all other parts have started. Only spliced code is kept. */
void translations_start(Bool is_spliced);

/* Call with each instrumented block. */
void translations_note(const IRSB *block);

/* Call before the image ends. */
void translations_save(void);
