#include "harness/tally/run/mentions.h"

#include "harness/tally/run/kernel.h"

static XArray *lines;

const HChar *mentions_get(Word index)
{
    return lines && index < VG_(sizeXA)(lines) ? names_at(lines, index) : NULL;
}

void mentions_add_foreign(const HChar *path)
{
    HChar line[PATH_MAX];
    VG_(snprintf)(line, sizeof line, "foreign: %s", path);
    if (!lines)
        lines = names_new();
    names_add(lines, line);
}

/* In a forked child, which would only copy pages by freeing them. */
void mentions_clear(void)
{
    lines = NULL;
}
