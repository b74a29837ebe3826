#include "compare/verdict/judge.h"

#include <fnmatch.h>
#include <string.h>

#define TIME "time"

static bool glob_matches(const char *glob, const char *text)
{
    return g_str_equal(glob, text) || !fnmatch(glob, text, 0);
}

bool acceptance_names(const struct acceptance *acceptance, const struct result *result)
{
    g_autofree char *title = result_title(result);
    return glob_matches(acceptance->glob, title) || glob_matches(acceptance->glob, result->name) ||
           glob_matches(acceptance->glob, result_origin(result));
}

static bool is_time(const char *metric)
{
    const struct metric *known = metric_find(metric);
    return known && known->is_time;
}

static bool names_metric(const char *accepted, const char *metric)
{
    return g_str_equal(accepted, metric) || (g_str_equal(accepted, TIME) && is_time(metric)) ||
           (g_str_equal(accepted, "est_cycles") && g_str_equal(metric, "est_wall_ns"));
}

static bool covers(const struct acceptance *acceptance, const char *metric, double fraction)
{
    if (acceptance->metric && !(metric && names_metric(acceptance->metric, metric)))
        return false;
    /* A limit for a rise says nothing about a benchmark that has stopped running. */
    if (fraction < COLLAPSE && !g_strcmp0(metric, "Ir") && acceptance->bound >= 0 && isfinite(acceptance->bound))
        return false;
    return fabs(fraction) <= fabs(acceptance->bound) * (1 + ROUNDING_SLACK) && (acceptance->bound >= 0 || fraction < 0);
}

bool rules_accept(const struct rules *rules, const struct result *result, const char *metric, double fraction)
{
    array_foreach (const struct acceptance *acceptance, rules->acceptances)
        if (covers(acceptance, metric, fraction) && acceptance_names(acceptance, result))
            return true;
    return false;
}

/* One shell word that matches @title, and then @end. A wildcard stands for what a line of a commit message cannot show.
 */
static char *glob_for(const char *title, const char *end)
{
    g_autoptr(GString) glob = g_string_new(NULL);
    bool needs_quotes = !*title || *end;
    for (const char *next = title; *next;) {
        gunichar character = g_utf8_get_char_validated(next, -1);
        bool valid = g_unichar_validate(character);
        if (!valid || !g_unichar_isprint(character) || (character != ' ' && g_unichar_isspace(character)))
            g_string_append_c(glob, g_ascii_iscntrl(*next) ? '?' : '*');
        else
            g_string_append_unichar(strchr("*?[\\", *next) ? g_string_append_c(glob, '\\') : glob, character);
        needs_quotes |= !g_ascii_isalnum(*next) && !strchr("-_./:=,+@", *next);
        next = valid ? g_utf8_next_char(next) : next + 1;
    }
    g_string_append(glob, end);
    return needs_quotes ? g_shell_quote(glob->str) : g_strdup(glob->str);
}

static char *trailer_for(const char *title, const char *end, const char *metric, double fraction)
{
    g_autofree char *glob = glob_for(title, end);
    GString *trailer = g_string_new("Benchmark-Accept: ");
    g_string_append(trailer, glob);
    if (metric)
        g_string_append_printf(trailer, " %s", is_time(metric) ? TIME : metric);
    /* Up to the next whole percent, with a little room for the next machine's counts. */
    if (isfinite(fraction))
        g_string_append_printf(trailer, " %+.0f%%", fmax(copysign(ceil(fabs(fraction) * 100 + 0.1), fraction), -100));
    return g_string_free(trailer, FALSE);
}

char *acceptance_trailer(const struct result *result, const char *metric, double fraction)
{
    g_autofree char *title = result_title(result);
    return trailer_for(title, "", metric, fraction);
}

char *acceptance_trailer_for_all(const char *start, const char *metric, double fraction)
{
    return trailer_for(start, "*", metric, fraction);
}
