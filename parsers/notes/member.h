/* What a stored row says of the benchmark in whose framework it was found. */
#pragma once

#include "parsers/notes/scan.h"

struct note_member {
    char *name, *group;
    char *whole;     /* the identity of the group's own row; NULL for a row that has no group, or is that one */
    char *selection; /* HASH_SELECTION, or NULL */
};

struct note_member note_member_of(const struct note_row *row);
void note_member_clear(struct note_member *member);
DEFINE_AUTO(note_member)
