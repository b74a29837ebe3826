#pragma once

#include "parsers/model/idioms.h"

#include <glib.h>
#include <stdbool.h>

#define BENCHGRIND_ERROR g_quark_from_static_string("benchgrind")

/* The code decides the exit status. Errors from other domains count as bad input. */
enum error_code {
    ERROR_INPUT,       /* bad usage or a bad file: exit 2 */
    ERROR_MEASUREMENT, /* something could not be measured or compared: exit 3 */
    ERROR_NOT_COUNTED, /* the same, where the fault lies with the engine and not with the program */
    ERROR_LEAVES_SEAL, /* a sealed run was stopped; the message names what it was about to reach */
    ERROR_SKIPPED,     /* a framework's benchmark has skipped itself */
    ERROR_INTERRUPTED,
};

/* Sets @error and returns false. */
bool fail(GError **error, enum error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Like fail(), with ": " and the text of errno appended. */
bool fail_errno(GError **error, enum error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
