#include "parsers/short_name.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define SCOPE "::"

static bool is_word_character(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '$' || (unsigned char)character >= 0x80;
}

static bool ends_with_operator(const char *start, const char *end)
{
    size_t size = strlen("operator"), length = end - start;
    return length >= size && strncmp(end - size, "operator", size) == 0 &&
           (length == size || !is_word_character(end[-(ptrdiff_t)size - 1]));
}

/* The length of what follows the word "operator" and belongs to its name: "<<", "()" or " new[]". */
static size_t operator_length(const char *text)
{
    if (g_str_has_prefix(text, "()") || g_str_has_prefix(text, "[]"))
        return 2;
    if (*text == ' ')
        return strcspn(text, "(<");
    return strspn(text, *text == '<' ? "<=>" : "+-*/%^&|~!=>,");
}

/* Just past the bracket that closes the one at @opening; NULL if none does. */
static const char *list_end(const char *opening)
{
    int angles = 0, others = 0;
    for (const char *next = opening; *next; next++) {
        if (ends_with_operator(opening, next))
            next += operator_length(next);
        if (!*next)
            break;
        others += !!strchr("([", *next) - !!strchr(")]", *next);
        /* Within other brackets these may be comparisons. */
        if (others == 0)
            angles += (*next == '<') - (*next == '>' && next[-1] != '-');
        if (angles <= 0 && others <= 0)
            return next + 1;
    }
    return NULL;
}

/* Where @word first stands in @text outside all brackets; NULL if nowhere. */
static char *find_outside_lists(char *text, const char *word)
{
    while (text && *text && !g_str_has_prefix(text, word))
        text = strchr("<([", *text) ? (char *)list_end(text) : text + 1;
    return text && *text ? text : NULL;
}

static char *shorten(const char *name, bool is_nested);

static char *shorten_type(const char *type)
{
    type += strspn(type, "&*");
    static const char *const qualifiers[] = {"mut ", "const ", "dyn "};
    for (size_t i = 0; i < G_N_ELEMENTS(qualifiers); i++)
        type += g_str_has_prefix(type, qualifiers[i]) ? strlen(qualifiers[i]) : 0;
    return shorten(type, true);
}

/* Rust's "<Type as Trait>" or "<impl Trait for Type>", without its brackets. */
static void append_implementer(GString *out, char *inner)
{
    if (g_str_has_prefix(inner, "impl ")) {
        const char *target = find_outside_lists(inner, " for ");
        g_autofree char *type = shorten_type(target ? target + strlen(" for ") : inner + strlen("impl "));
        const char *last = g_strrstr(type, SCOPE);
        g_string_append(out, last && out->len ? last + strlen(SCOPE) : type);
        return;
    }
    char *trait = find_outside_lists(inner, " as ");
    if (trait)
        *trait = '\0';
    g_autofree char *type = shorten_type(inner);
    /* "T" or "[u8]" would not say whose code it is. */
    g_autofree char *owner = trait && !strstr(type, SCOPE) ? shorten_type(trait + strlen(" as ")) : NULL;
    g_string_append(out, owner ? owner : type);
}

static const char *skip_qualifiers(const char *text)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};
    for (size_t i = 0; i < G_N_ELEMENTS(qualifiers); i++)
        text += g_str_has_prefix(text, qualifiers[i]) ? strlen(qualifiers[i]) : 0;
    return text;
}

/* Appends what is to stay of the list from @opening to @end, and returns where to go on. */
static const char *take_list(GString *out, const char *name, const char *opening, const char *end, bool is_nested)
{
    bool after_scope = g_str_has_suffix(out->str, SCOPE), before_scope = g_str_has_prefix(end, SCOPE);
    bool is_implementer = before_scope && (opening == name || (after_scope && g_str_has_prefix(opening, "<impl ")));
    if (*opening == '<' && is_implementer && !is_nested) {
        g_autofree char *inner = g_strndup(opening + 1, end - opening - 2);
        append_implementer(out, inner);
    } else if (*opening == '<' && after_scope) {
        g_string_truncate(out, out->len - strlen(SCOPE));
    } else if (opening == name || strchr(". :", opening[-1])) {
        g_string_append_len(out, opening, end - opening);
    } else if (*opening == '(') {
        return skip_qualifiers(end);
    }
    return end;
}

/* Of a namespace that nobody writes; 0 if @text starts with none. */
static size_t silent_scope_length(const char *text)
{
    static const char *const scopes[] = {"(anonymous namespace)::", "::__cxx11", "::__1"};
    for (size_t i = 0; i < G_N_ELEMENTS(scopes); i++)
        if (g_str_has_prefix(text, scopes[i]) && (i == 0 || text[strlen(scopes[i])] == ':'))
            return strlen(scopes[i]);
    return 0;
}

static char *shorten(const char *name, bool is_nested)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *next = name; *next;) {
        size_t symbol = ends_with_operator(name, next) ? operator_length(next) : 0;
        if (symbol) {
            g_string_append_len(out, next, (gssize)symbol);
            next += symbol;
            next = g_str_has_prefix(next, " <") && list_end(next + 1) ? list_end(next + 1) : next;
        } else if (silent_scope_length(next)) {
            next += silent_scope_length(next);
        } else if (strchr("<([", *next)) {
            const char *end = list_end(next);
            if (!end)
                return g_strdup(name);
            next = take_list(out, name, next, end, is_nested);
        } else if (*next == ' ' && next[1] && strchr(next + 2, '(')) {
            g_string_truncate(out, 0);
            next++;
        } else {
            g_string_append_c(out, *next++);
        }
    }
    return g_strdup(out->len ? out->str : name);
}

char *function_name_shorten(const char *name)
{
    /* Go puts a package's whole path in front. */
    const char *slash = memrchr(name, '/', strcspn(name, "<([: "));
    return shorten(slash && strchr(slash, '.') ? slash + 1 : name, false);
}
