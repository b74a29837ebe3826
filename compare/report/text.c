#include "compare/report/text.h"

#include <stdbool.h>
#include <string.h>

#define ELLIPSIS "..."
#define ZERO_WIDTH_NON_JOINER 0x200c
#define ZERO_WIDTH_JOINER 0x200d

static bool is_harmful(gunichar character)
{
    switch (g_unichar_type(character)) {
    case G_UNICODE_CONTROL:
    case G_UNICODE_LINE_SEPARATOR:
    case G_UNICODE_PARAGRAPH_SEPARATOR:
        return true;
    case G_UNICODE_FORMAT: /* several scripts cannot be spelled without the joiners */
        return character != ZERO_WIDTH_NON_JOINER && character != ZERO_WIDTH_JOINER;
    default: /* XML forbids these two */
        return character == 0xfffe || character == 0xffff;
    }
}

char *text_harmless(const char *text)
{
    const char *plain = text;
    while (*plain >= ' ' && *plain <= '~')
        plain++;
    if (!*plain)
        return g_strndup(text, plain - text);

    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *harmless = g_string_new(NULL);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        if (!is_harmful(character))
            g_string_append_unichar(harmless, character);
        else if (character == '\n' || character == '\t')
            g_string_append(harmless, character == '\n' ? "\\n" : "\\t");
        else
            g_string_append_printf(harmless, character <= 0xff ? "\\x%02x" : "\\u%04x", character);
    }
    return g_string_free(harmless, FALSE);
}

char *text_harmless_lines(const char *text, const char *prefix)
{
    g_autofree char *trimmed = g_strchomp(g_strdup(text));
    g_auto(GStrv) lines = g_strsplit(g_strdelimit(trimmed, "\t", ' '), "\n", -1);
    GString *harmless = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        text_append_line(g_string_append(harmless, prefix), g_strchomp(*line));
    return g_string_free(harmless, FALSE);
}

void text_append_line(GString *out, const char *text)
{
    g_autofree char *harmless = text_harmless(text);
    g_string_append_c(g_string_append(out, harmless), '\n');
}

void text_append_trailer(GString *out, const char *trailer)
{
    g_autofree char *harmless = text_harmless(trailer), *line = g_strconcat(harmless, "\n", NULL);
    if (!strchr(line, '*') || !strstr(out->str, line))
        g_string_append(out, line);
}

static int character_width(const char *text)
{
    if ((unsigned char)*text < 0x80)
        return 1;
    gunichar character = g_utf8_get_char(text);
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

int text_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

/* The end of the longest start of @text that fits in @width columns. */
static const char *skip_columns(const char *text, int width)
{
    while (*text && (width -= character_width(text)) >= 0)
        text = g_utf8_next_char(text);
    return text;
}

char *text_shorten(const char *text, int width)
{
    int full = text_width(text), room = width - (int)strlen(ELLIPSIS);
    if (full <= width)
        return g_strdup(text);
    const char *tail = skip_columns(text, full - room / 2);
    if (text_width(tail) > room / 2)
        tail = g_utf8_next_char(tail);
    g_autofree char *head = g_strndup(text, skip_columns(text, room - room / 2) - text);
    return g_strconcat(head, ELLIPSIS, tail, NULL);
}

char *text_cut(const char *text, int width)
{
    if (text_width(text) <= width)
        return g_strdup(text);
    return g_strdup_printf("%.*s" ELLIPSIS, (int)(skip_columns(text, width - (int)strlen(ELLIPSIS)) - text), text);
}

void text_append_wrapped(GString *out, const char *lead, const char *text)
{
    int indent = text_width(lead);
    g_string_append(out, lead);
    for (const char *limit; *(limit = skip_columns(text, PAGE_WIDTH - indent));) {
        const char *space = memrchr(text, ' ', limit - text + 1);
        g_string_append_len(out, text, (space ? space : limit) - text);
        g_string_append_printf(out, "\n%*s", indent, "");
        text = space ? space + 1 : limit;
    }
    g_string_append_c(g_string_append(out, text), '\n');
}
