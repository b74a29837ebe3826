#include "compare/report/cells.h"

#include "compare/verdict/row.h"
#include "compare/wording.h"

char *cell_exact(double number)
{
    return isnan(number) ? g_strdup("-") : number_exact(fabs(number) < 100 ? round(number * 100) / 100 : round(number));
}

char *cell_brief(double number)
{
    return isnan(number) ? g_strdup("-") : number_brief(number, UNIT_EVENTS);
}

char *cell_rise(const double values[OLD_AND_NEW])
{
    g_autofree char *digits = cell_exact(rise(values));
    return g_strconcat(rise(values) > 0 ? "+" : "", digits, NULL);
}

char *cell_change(const double values[OLD_AND_NEW])
{
    g_autofree char *old = cell_exact(values[OLD]);
    g_autofree char *new = cell_exact(values[NEW]);
    double relative = relative_change(values[OLD], values[NEW]);
    g_autofree char *change = isfinite(relative) ? number_percent(relative) : cell_rise(values);
    return g_strdup_printf("%s -> %s (%s)", old, new, change);
}
