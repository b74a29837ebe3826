#include "harness/tally/run/causes.h"

#include "harness/tally/run/run.h"

/* Further causes would change no verdict and only crowd the report. */
static HChar causes[12][100];
static UInt count;

void causes_add(const HChar *cause)
{
    HChar line[sizeof causes[0]] = "";
    for (UInt i = 0; cause[i] && i < sizeof line - 1; i++)
        line[i] = cause[i] >= ' ' && cause[i] <= '~' ? cause[i] : '?';

    for (UInt i = 0; i < count; i++)
        if (VG_STREQ(causes[i], line))
            return;
    if (count < LENGTH(causes))
        VG_(strcpy)(causes[count++], line);
}

void causes_clear(void)
{
    count = 0;
}

const HChar *causes_get(UInt index)
{
    return index < count ? causes[index] : NULL;
}
