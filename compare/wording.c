#include "compare/wording.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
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

/* A large report is mostly whole numbers, and printf() would take a third of its time. */
static char *write_whole(double number, bool grouped)
{
    char text[32], *start = text + sizeof text;
    uint64_t rest = (uint64_t)fabs(number);
    for (int digits = 0; rest || !digits; rest /= 10, digits++) {
        if (grouped && digits && digits % 3 == 0)
            *--start = ',';
        *--start = (char)('0' + rest % 10);
    }
    if (number < 0)
        *--start = '-';
    return g_strndup(start, text + sizeof text - start);
}

static bool is_whole(double number)
{
    return fabs(number) < 1e19 && number == trunc(number);
}

char *number_plain(double number)
{
    return is_whole(number)   ? write_whole(number, false)
           : isfinite(number) ? format_as_it_is("%.15g", number)
                              : g_strdup("");
}

char *number_exact(double number)
{
    if (is_whole(number))
        return write_whole(number, true);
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

/* From 100,000 on, two digits say all that matters: 1,600,000. */
static char *write_multiple(double factor)
{
    double unit = factor < 1e5 ? 1 : pow(10, floor(log10(factor)) - 1);
    g_autofree char *digits = number_exact(round(factor * TIE_BREAKER / unit) * unit);
    return g_strconcat(digits, "x", NULL);
}

char *number_percent(double fraction)
{
    if (fraction >= 9)
        return write_multiple(fraction + 1);
    if (fabs(fraction) < 0.0004)
        return g_strdup("0.0%");
    g_autofree char *digits = number_format("%.1f", fabs(fraction) * 100);
    return g_strconcat(g_str_equal(digits, "0.0") ? "" : fraction > 0 ? "+" : "-", digits, "%", NULL);
}
