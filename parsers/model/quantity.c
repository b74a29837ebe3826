#include "parsers/model/quantity.h"

#include <math.h>
#include <string.h>

#define MAX_SECONDS (366.0 * 24 * 3600)

/* The widest register; Valgrind refuses shorter cache lines. */
#define MIN_LINE_BYTES 32

static const struct {
    const char *const names[6];
    double seconds;
} time_units[] = {
    {{"ms", "msec"}, 1e-3},
    {{"s", "sec", "secs", "second", "seconds"}, 1},
    {{"m", "min", "mins", "minute", "minutes"}, 60},
    {{"h", "hr", "hour", "hours"}, 3600},
    {{"d", "day", "days"}, 86400},
};

/* Takes an unsigned decimal number and the blanks around it off the front of @text. */
static bool take_number(const char **text, double *number)
{
    const char *start = *text + strspn(*text, " \t+");
    char *end;
    *number = g_ascii_strtod(start, &end);
    *text = end + strspn(end, " \t");
    return end > start && *start != '-' && isfinite(*number);
}

static bool refuse(const char *text, const char *expected, GError **error)
{
    if (g_regex_match_simple("[1-9][0-9]*,[0-9]{3}(?![0-9])", text, G_REGEX_RAW, 0))
        return fail(error, ERROR_INPUT, "'%s' has a comma; leave it out, or write a point if it is a decimal one",
                    text);
    if (strchr(text, ','))
        return fail(error, ERROR_INPUT, "'%s' has a decimal comma; write a point", text);
    return fail(error, ERROR_INPUT, "'%s' is not %s", text, expected);
}

bool percent_parse(const char *text, double *fraction, GError **error)
{
    const char *rest = text;
    double percent;
    if (!take_number(&rest, &percent) || rest[strspn(rest, "% \t")])
        return refuse(text, "a percentage such as 5% or 0.5%", error);
    *fraction = percent / 100;
    return true;
}

static double unit_seconds(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(time_units); i++)
        if (g_strv_contains(time_units[i].names, name))
            return time_units[i].seconds;
    return NAN;
}

bool duration_parse(const char *text, double *seconds, GError **error)
{
    g_autofree char *lower = g_strstrip(g_ascii_strdown(text, -1));
    double total = 0;
    for (const char *rest = lower; *rest && !isnan(total);) {
        double number;
        bool first = rest == lower;
        if (!take_number(&rest, &number))
            number = NAN;
        g_autofree char *unit = g_strndup(rest, strspn(rest, G_CSET_a_2_z));
        total += number * (first && !*rest ? 1 : unit_seconds(unit));
        rest += strlen(unit);
    }
    if (!(total > 0 && total <= MAX_SECONDS))
        return refuse(text, "a duration of up to a year, such as 90s, 1m30s or 250ms", error);
    *seconds = total;
    return true;
}

static double factor_of(const char *suffix, enum metric_unit unit)
{
    static const struct {
        enum metric_unit unit;
        const char *const names[4];
        double factor;
    } suffixes[] = {
        {UNIT_EVENTS, {"k"}, 1e3},
        {UNIT_EVENTS, {"m"}, 1e6},
        {UNIT_EVENTS, {"g"}, 1e9},
        {UNIT_EVENTS, {"t"}, 1e12},
        {UNIT_BYTES, {"b", "bytes"}, 1},
        {UNIT_BYTES, {"kb"}, 1e3},
        {UNIT_BYTES, {"mb"}, 1e6},
        {UNIT_BYTES, {"gb"}, 1e9},
        {UNIT_BYTES, {"tb"}, 1e12},
        {UNIT_BYTES, {"kib", "ki", "k"}, 0x1p10},
        {UNIT_BYTES, {"mib", "mi", "m"}, 0x1p20},
        {UNIT_BYTES, {"gib", "gi", "g"}, 0x1p30},
        {UNIT_BYTES, {"tib", "ti", "t"}, 0x1p40},
        {UNIT_NANOSECONDS, {"ns"}, 1},
        {UNIT_NANOSECONDS, {"us", "\u00b5s", "\u03bcs"}, 1e3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        if (suffixes[i].unit == unit && g_strv_contains(suffixes[i].names, suffix))
            return suffixes[i].factor;
    return unit == UNIT_NANOSECONDS ? round(1e9 * unit_seconds(suffix)) : NAN;
}

bool amount_parse(const char *text, enum metric_unit unit, double *amount, GError **error)
{
    static const char *const examples[] = {[UNIT_EVENTS] = "an amount such as 5000, 20k or 1.5M",
                                           [UNIT_BYTES] = "a size such as 200MiB or 1.5GB",
                                           [UNIT_NANOSECONDS] = "a time such as 50ms, 300us or 2s"};
    g_autofree char *lower = g_strstrip(g_ascii_strdown(text, -1));
    const char *suffix = lower;
    double number;
    *amount = take_number(&suffix, &number) ? number * (*suffix ? factor_of(suffix, unit) : 1) : NAN;
    return isfinite(*amount) || refuse(text, examples[unit], error);
}

static bool is_power_of_two(guint64 number)
{
    return number && !(number & (number - 1));
}

char *cache_parse(const char *text, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple("^ *(\\d{1,10}) *([km]?)i?b? *, *(\\d{1,6}) *, *(\\d{1,6}) *$", text,
                                               G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 5) {
        fail(error, ERROR_INPUT, "a cache is SIZE,WAYS,LINE, such as 32K,8,64, not '%s'", text);
        return NULL;
    }
    char unit = g_ascii_tolower(*parts[2]);
    guint64 size = g_ascii_strtoull(parts[1], NULL, 10) << (unit == 'm' ? 20 : unit == 'k' ? 10 : 0);
    guint64 ways = g_ascii_strtoull(parts[3], NULL, 10), line = g_ascii_strtoull(parts[4], NULL, 10);

    if (!is_power_of_two(line) || line < MIN_LINE_BYTES)
        fail(error, ERROR_INPUT, "a cache's line size must be a power of two, %d or more", MIN_LINE_BYTES);
    else if (size <= line || size > G_MAXINT)
        fail(error, ERROR_INPUT, "a cache's size must be more than one line and less than 2 GiB");
    else if (!ways || size % (ways * line) || !is_power_of_two(size / (ways * line)))
        fail(error, ERROR_INPUT, "a cache's number of sets, SIZE / (WAYS * LINE), must be a power of two");
    else
        return g_strdup_printf("%d,%d,%d", (int)size, (int)ways, (int)line);
    return NULL;
}
