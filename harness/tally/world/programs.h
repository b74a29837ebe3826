/* Starting programs that a sealed run has made or changed. Valgrind loads a program before the tool starts, so it is
 * given the real paths, and the next image then puts back those that the program expects. */
#pragma once

#include "pub_tool_basics.h"

Bool programs_take_option(const HChar *option);

/* Call once the stack has its final layout. */
void programs_restore_names(void);

/* For the manifest: what the run was started with. */
void programs_note_first(void);
