/* Buffered output. Valgrind's own printf takes longer over a large tree than the run that made it. */
#pragma once

#include "pub_tool_basics.h"

void writer_start(Int descriptor);

/* False if anything could not be written. */
Bool writer_finish(void);

void write_text(const HChar *text);

/* Each of these starts with a space. A word is percent-encoded, and is "-" if it is empty. */
void write_number(Long number);
void write_hexadecimal(ULong number);
void write_word(const HChar *text);

/* Without a space, and with blanks for line breaks. */
void write_name(const HChar *text);
void write_digits(ULong number);
