#include "harness/tally/pin/mentions.h"

#include "harness/tally/pin/kernel.h"

#include "pub_tool_mallocfree.h"
#include "pub_tool_xarray.h"

/* Benchmarks that write the same tree meet within their first files. */
enum { MAX_WRITTEN = 1000 };

static XArray *lines;
static UInt written;

const HChar *mentions_get(Word index)
{
    return lines && index < VG_(sizeXA)(lines) ? *(const HChar **)VG_(indexXA)(lines, index) : NULL;
}

static void add(const HChar *line)
{
    if (!lines)
        lines = VG_(newXA)(VG_(malloc), "pin.mentions", VG_(free), sizeof(HChar *));
    line = VG_(strdup)("pin.mention", line);
    VG_(addToXA)(lines, &line);
}

void mentions_add_written(const HChar *directory, const HChar *name)
{
    HChar line[PATH_MAX];
    if (written == MAX_WRITTEN)
        return;
    VG_(snprintf)(line, sizeof line, "written: %s/%s", directory, name);
    for (Word i = 0; mentions_get(i); i++)
        if (VG_STREQ(mentions_get(i), line))
            return;
    written++;
    add(line);
}

void mentions_add_foreign(const HChar *path)
{
    HChar line[PATH_MAX];
    VG_(snprintf)(line, sizeof line, "foreign: %s", path);
    add(line);
}

/* In a forked child, which would only copy pages by freeing them. */
void mentions_clear(void)
{
    lines = NULL;
    written = 0;
}
