#pragma once

#include "parsers/model/error.h"

/* Whether that many letters added, dropped or changed make the two equal, in any letter case. */
bool within_typos(const char *a, const char *b, int typos);

/* Fails with "unknown @noun '@word'", then the nearest of @known (NULL-terminated) or else all of them. */
bool fail_unknown(GError **error, const char *noun, const char *word, const char *const *known);

/* The index of @word in @known, in any letter case; -1 and the error above if it is not there. */
int word_choose(const char *noun, const char *word, const char *const *known, GError **error);
