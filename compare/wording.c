#include "compare/wording.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* Saved files keep 15 digits. A half must round the same way before and after the last bits are lost. */
#define TIE_BREAKER (1 + 1e-12)

static const struct {
    double step;
    const char *suffixes[7];
} scales[] = {
    [UNIT_EVENTS] = {1000, {"", "k", "M", "G", "T", "P"}},
    [UNIT_BYTES] = {1024, {" B", " KiB", " MiB", " GiB", " TiB", " PiB"}},
    [UNIT_NANOSECONDS] = {1000, {" ns", " us", " ms", " s"}},
};

enum metric_unit unit_of(const char *metric)
{
    const struct metric *known = metric_find(metric);
    return known ? known->unit : UNIT_EVENTS;
}

static char *format_as_it_is(const char *format, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(g_ascii_formatd(text, sizeof text, format, number));
}

char *number_format(const char *format, double number)
{
    return format_as_it_is(format, number * TIE_BREAKER);
}

char *number_plain(double number)
{
    return isfinite(number) ? format_as_it_is(number == trunc(number) && fabs(number) < 1e19 ? "%.0f" : "%.15g", number)
                            : g_strdup("");
}

char *number_exact(double number)
{
    g_autofree char *plain = number_plain(number);
    GString *text = g_string_new(plain);
    int sign = *plain == '-';
    for (int place = (int)strcspn(plain, ".e") - 3; place > sign; place -= 3)
        g_string_insert_c(text, place, ',');
    return g_string_free(text, FALSE);
}

char *number_brief(double number, enum metric_unit unit)
{
    const char *const *suffix = scales[unit].suffixes;
    while (suffix[1] && fabs(number) >= scales[unit].step - 0.05) {
        number /= scales[unit].step;
        suffix++;
    }
    double size = fabs(number);
    const char *format = size < 0.9995 ? "%.3g" : size < 9.9995 ? "%.3f" : size < 99.995 ? "%.2f" : "%.1f";
    if (size >= 999.95 || (suffix == scales[unit].suffixes && number == trunc(number)))
        format = size < 1e7 ? "%.0f" : "%.2e";
    g_autofree char *digits = number_format(format, number);
    return g_strconcat(digits, *suffix, NULL);
}

char *number_percent(double fraction)
{
    bool multiple = fraction >= 9;
    g_autofree char *digits = multiple ? number_format(fraction < 1e5 ? "%.0f" : "%.1e", fraction + 1)
                                       : number_format("%.1f", fabs(fraction) * 100);
    const char *sign = multiple || g_str_equal(digits, "0.0") ? "" : fraction > 0 ? "+" : "-";
    return g_strconcat(sign, digits, multiple ? "x" : "%", NULL);
}
