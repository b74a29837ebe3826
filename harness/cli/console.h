/* Everything that goes to stderr. Users' text is made harmless for terminals. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Prints "benchgrind: ", the message and a newline. */
void console_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* For settings.progress. A terminal gets one line that is redrawn, and a log a line now and then. */
void console_progress(const char *phase, const char *subject, double done, unsigned total);

/* Takes the progress line away, before other output. */
void console_clear(void);

bool console_is_terminal(void);

/* Puts a table above the progress line, as much of it as fits, until the next console_clear(). */
void console_show_early(const char *table);
