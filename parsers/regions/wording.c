#include "parsers/regions/wording.h"

static const struct {
    const char *kind;
    const char *text;
} faults[] = {
    {"unended",
     "was begun and never ended; end it on every path, in the same process (with benchgrind.h, the same thread)"},
    {"unbegun", "was ended and never begun; begin it first, in the same process (with benchgrind.h, the same thread)"},
    {"name", "needs a name of 1 to 255 bytes"},
    {"depth", "was begun inside 32 others, which is the limit"},
    {"number", "is one more than the 4096 that a run may have"},
    {"processes", "was begun while 1024 other processes were in one, which is the limit"},
};

char *region_name(const char *bytes)
{
    GString *name = g_string_new(NULL);
    for (const char *bad; !g_utf8_validate(bytes, -1, &bad); bytes = bad + 1)
        g_string_append_printf(name, "%.*s\\x%02x", (int)(bad - bytes), bytes, (guchar)*bad);
    return g_string_free(g_string_append(name, bytes), FALSE);
}

bool region_fail(GError **error, const char *kind, const char *region)
{
    const char *text = kind;
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        if (g_str_equal(kind, faults[i].kind))
            text = faults[i].text;
    g_autofree char *shown = region_name(region);
    return fail(error, ERROR_MEASUREMENT, "region '%s' %s", g_strdelimit(shown, "\r\n", ' '), text);
}
