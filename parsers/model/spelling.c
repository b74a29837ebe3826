#include "parsers/model/spelling.h"

#include <string.h>

#define MAX_TYPOS 2

bool within_typos(const char *a, const char *b, int typos)
{
    while (*a && g_ascii_tolower(*a) == g_ascii_tolower(*b))
        a++, b++;
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= (size_t)typos;
    return typos && (within_typos(a + 1, b, typos - 1) || within_typos(a, b + 1, typos - 1) ||
                     within_typos(a + 1, b + 1, typos - 1));
}

bool fail_unknown(GError **error, const char *noun, const char *word, const char *const *known)
{
    for (int typos = 0; typos <= MAX_TYPOS && (size_t)typos < strlen(word); typos++)
        for (const char *const *candidate = known; *candidate; candidate++)
            if (within_typos(word, *candidate, typos))
                return fail(error, ERROR_INPUT, "unknown %s '%s'; did you mean '%s'?", noun, word, *candidate);

    g_autofree char *all = g_strjoinv(", ", (char **)known);
    return fail(error, ERROR_INPUT, "unknown %s '%s'; the choices are: %s", noun, word, *all ? all : "none");
}

int word_choose(const char *noun, const char *word, const char *const *known, GError **error)
{
    for (int i = 0; known[i]; i++)
        if (!g_ascii_strcasecmp(word, known[i]))
            return i;
    fail_unknown(error, noun, word, known);
    return -1;
}
