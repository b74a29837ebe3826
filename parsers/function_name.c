#include "parsers/function_name.h"

#include "parsers/model/profile.h"

#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares one of its own */
#include <libiberty/demangle.h>

#define DIGITS "0123456789"
#define HEXADECIMAL_DIGITS DIGITS "abcdefABCDEF"

/* What GCC and LLVM append to the copies and pieces that they make. */
static const struct clone_suffix {
    const char *text;
    bool numbered; /* never without a number, so Go's "main.part" stays whole */
    enum function_piece piece;
} clone_suffixes[] = {
    {".cold", false, PIECE_COLD},      {".part", true, PIECE_BODY},      {".isra", true, PIECE_WHOLE},
    {".constprop", true, PIECE_WHOLE}, {".lto_priv", true, PIECE_WHOLE}, {".localalias", false, PIECE_WHOLE},
    {".llvm", true, PIECE_WHOLE},      {".__uniq", true, PIECE_WHOLE},   {".specialized", true, PIECE_WHOLE},
};

static bool consists_of(const char *text, const char *characters)
{
    return *text && text[strspn(text, characters)] == '\0';
}

/* Cuts @name at its last @mark if nothing but @characters follows. */
static bool cut_tail(char *name, char mark, const char *characters)
{
    char *tail = strrchr(name, mark);
    if (!tail || tail == name || !consists_of(tail + 1, characters))
        return false;
    *tail = '\0';
    return true;
}

/* Where the last clone suffix within the first @length bytes of @name begins; @length if there is none. */
static size_t clone_suffix_start(const char *name, size_t length, enum function_piece *piece)
{
    const char *dot = memrchr(name, '.', length);
    if (!dot)
        return length;
    size_t tail = name + length - (dot + 1);
    bool numbered = tail > 0 && strspn(dot + 1, DIGITS) == tail;
    size_t end = numbered ? (size_t)(dot - name) : length;

    for (size_t i = 0; i < G_N_ELEMENTS(clone_suffixes); i++) {
        const struct clone_suffix *suffix = &clone_suffixes[i];
        size_t size = strlen(suffix->text);
        if (end > size && (numbered || !suffix->numbered) && memcmp(name + end - size, suffix->text, size) == 0) {
            *piece = MAX(*piece, suffix->piece);
            return end - size;
        }
    }
    return length;
}

/* A demangler writes each suffix as " [clone .cold]" or " (.llvm.7)". */
static void cut_clone_suffixes(char *name, enum function_piece *piece)
{
    static const struct {
        const char *opening, *closing;
    } brackets[] = {{"", ""}, {" [clone ", "]"}, {" (", ")"}};

    size_t length = strlen(name);
    for (size_t i = 0; i < G_N_ELEMENTS(brackets);) {
        size_t opening = strlen(brackets[i].opening), closing = strlen(brackets[i].closing);
        size_t end = length - closing, start = end;
        if (length > closing && g_str_equal(name + end, brackets[i].closing))
            start = clone_suffix_start(name, end, piece);
        if (start < end && start > opening && memcmp(name + start - opening, brackets[i].opening, opening) == 0)
            name[length = start - opening] = '\0';
        else
            i++;
    }
}

static void cut_symbol_version(char *name)
{
    char *mark = strchr(name, '@');
    if (mark && mark > name && g_ascii_isupper(mark[mark[1] == '@' ? 2 : 1]))
        *mark = '\0';
}

static void cut_rust_hash(char *name)
{
    size_t length = strlen(name), size = strlen("::h0123456789abcdef");
    if (length > size && g_str_has_prefix(name + length - size, "::h") &&
        consists_of(name + length - size + strlen("::h"), HEXADECIMAL_DIGITS))
        name[length - size] = '\0';
}

char *function_name_normalise(const char *symbol, struct function_traits *traits)
{
    char *name = g_strdup(symbol);
    struct function_traits found = {.reentered = cut_tail(name, '\'', DIGITS)};
    found.unnamed = g_str_equal(name, PROFILE_UNKNOWN) ||
                    (g_str_has_prefix(name, "0x") && consists_of(name + 2, HEXADECIMAL_DIGITS));
    cut_symbol_version(name);
    cut_clone_suffixes(name, &found.piece);

    /* The options are those with which Valgrind demangles, so that sampled and simulated names agree. */
    char *demangled = *name == '_' ? cplus_demangle(name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI) : NULL;
    if (demangled) {
        g_free(name);
        name = g_strdup(demangled);
        free(demangled);
    }
    cut_rust_hash(name);
    if (traits)
        *traits = found;
    return name;
}

/* "int shop::Cart<int>::add(long) const" gives "int shop::Cart::add". */
static char *without_lists(const char *name, bool keep_templates)
{
    GString *bare = g_string_new(NULL);
    int depth = 0;
    for (const char *next = name; *next; next++) {
        if (depth == 0 && g_str_has_suffix(bare->str, "operator") && g_ascii_ispunct(*next) && *next != '_') {
            size_t size = g_str_has_prefix(next, "()") ? 2 : MAX(strcspn(next, "( "), 1);
            g_string_append_len(bare, next, size);
            next += size - 1;
            continue;
        }
        bool opens_list = *next == '(' || *next == '[' || (*next == '<' && !keep_templates);
        bool closes_list = *next == ')' || *next == ']' || (*next == '>' && !keep_templates);
        if (opens_list)
            depth++;
        else if (closes_list && depth > 0)
            depth--;
        else if (depth == 0)
            g_string_append_c(bare, *next);
    }
    if (g_str_has_suffix(bare->str, " const"))
        g_string_truncate(bare, bare->len - strlen(" const"));
    return g_strchomp(g_string_free(bare, false));
}

static bool ends_with_name(const char *name, const char *typed)
{
    if (!g_str_has_suffix(name, typed))
        return false;
    size_t start = strlen(name) - strlen(typed);
    return start == 0 || strchr(": *&./", name[start - 1]);
}

bool function_name_matches(const char *name, const char *typed)
{
    if (!*typed)
        return false;
    if (g_str_equal(name, typed))
        return true;
    g_autofree char *templated = without_lists(name, true);
    g_autofree char *bare = without_lists(name, false);
    return ends_with_name(bare, typed) || ends_with_name(templated, typed) ||
           (g_str_has_suffix(typed, ")") && ends_with_name(name, typed));
}
