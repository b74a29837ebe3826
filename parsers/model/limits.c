#include "parsers/model/limits.h"

#include "parsers/model/quantity.h"

#include <math.h>

bool limits_set(GTree *limits, const char *metric, const char *amount, GError **error)
{
    if (g_ascii_strcasecmp(metric, "time") == 0)
        return fail(error, ERROR_INPUT, "a limit needs one kind of time: est_wall_ns, wall_ns or cpu_ns");
    const struct metric *known = metric_choose(metric, error);
    double number;
    if (!known || (g_ascii_strcasecmp(amount, "off") != 0 && !amount_parse(amount, known->unit, &number, error)))
        return false;
    fields_set(limits, known->name, amount);
    return true;
}

double limits_get(GTree *limits, const char *metric)
{
    const struct metric *known = metric_find(metric);
    const char *amount = fields_get(limits, metric);
    double number;
    return known && amount && amount_parse(amount, known->unit, &number, NULL) ? number : INFINITY;
}
