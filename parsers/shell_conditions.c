#include "parsers/shell_conditions.h"

#include <glib.h>
#include <string.h>

/* Commands whose status is an answer: always, or if their arguments match a pattern. */
#define QUIET "\\s(-[a-zA-Z]*q|--quiet|--silent)|[^2]>\\s*/dev/null"
static const char *const conditions[][2] = {
    {"\\[|test|which|type|hash|read|pgrep|pidof|mountpoint", ""},
    {"[efz]?grep|rg|diff|id|getent|expr", QUIET},
    {"cmp", QUIET "|\\s-s"},
    {"command", "\\s-p?[vV]"},
    {"kill", "\\s-0"},
    {"pkg-config|pkgconf", "\\s--(exists|atleast)"},
    {"git", "\\s(diff|diff-index|diff-files|grep|show-ref|rev-parse)\\s(.*\\s)?(-q|--quiet)|\\s--is-"},
};

bool shell_is_condition(const char *name, const char *arguments)
{
    const char *slash = g_str_has_prefix(name, "/bin/") || g_str_has_prefix(name, "/usr/") ? strrchr(name, '/') : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
        g_autofree char *whole = g_strdup_printf("^(%s)$", conditions[i][0]);
        if (g_regex_match_simple(whole, slash ? slash + 1 : name, G_REGEX_RAW, 0))
            return g_regex_match_simple(conditions[i][1], arguments, G_REGEX_RAW, 0);
    }
    return false;
}
