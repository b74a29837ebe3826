/* Carries what this release cannot read, such as a later one's keys, from a stored entry into its rewritten form. */
#pragma once

#include "parsers/model/results.h"

/* The lines of an entry as it was stored, and as we would write what we understood of it. */
struct unread {
    char **stored, **understood;
};

/*
 * @stored is a sound entry, with no other line, that decodes to @results. NULL if it has something that could not be
 * carried over, so that it has to be kept as it is.
 */
struct unread *unread_new(const char *stored, const struct results *results);
void unread_free(struct unread *unread);

/* Appends @results to @note as one entry, with the unknown parts of each struct unread of @sources. The last wins. */
void unread_append_entry(GString *note, const struct results *results, const GPtrArray *sources);
