#include "compare/explain/cells.h"

#include "compare/wording.h"

#include <math.h>

char *cell_time(double nanoseconds, double error)
{
    if (isnan(nanoseconds) || nanoseconds == 0)
        return g_strdup("-");
    g_autofree char *time = number_brief(nanoseconds, UNIT_NANOSECONDS);
    return isnan(error) ? g_strdup(time) : g_strdup_printf("%s +/-%.0f%%", time, ceil(100 * error / nanoseconds));
}

char *cell_time_rise(const struct sampled_time *time)
{
    if (time->mean[OLD] == 0 && time->mean[NEW] == 0)
        return g_strdup("-");
    g_autofree char *size = number_brief(fabs(rise(time->mean)), UNIT_NANOSECONDS);
    return g_strconcat(time->sure ? "" : "~", rise(time->mean) < 0 ? "-" : "+", size, NULL);
}
