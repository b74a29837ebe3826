#pragma once

#include <stdbool.h>

/* Whether the status of this command answers a question, as that of "test" or "grep -q" does. */
bool shell_is_condition(const char *name, const char *arguments);
