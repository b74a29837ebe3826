#pragma once

#include "parsers/model/results.h"

/*
 * Appends @results, which must have a commit, to @note as one entry. Whatever could quote a program or its environment
 * is left out: commands, stderr, backtraces, and all but the first words of an error.
 */
void note_append_entry(GString *note, const struct results *results);

/* The identity of @result as a struct note_row has it. */
char *note_identity(const struct result *result);
