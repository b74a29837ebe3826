#include "parsers/suite/command_line.h"

#include "parsers/model/spelling.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define PLAIN_CHARACTERS NAME_CHARACTERS "-+=.,/:@%"
#define BLANKS " \t\n"

/* Linux takes no longer argument, and a shell gets its whole command as one. */
#define MAX_EXPANDED_BYTES (128 << 10)

/* Returns how many characters at @text belong together, and keeps track of the quote that is open. */
static size_t step_over(const char *text, char *quote)
{
    if (*text == '\\' && *quote != '\'' && text[1])
        return 2;
    if (*text == *quote)
        *quote = 0;
    else if (!*quote && (*text == '\'' || *text == '"'))
        *quote = *text;
    return 1;
}

static const char *find_shell_syntax(const char *command)
{
    char quote = 0;
    for (const char *at = command; *at; at += step_over(at, &quote)) {
        if (quote)
            continue;
        if (*at == '#' && at > command && strchr(BLANKS, at[-1]))
            return strchr(at, '\n');
        if (strchr("|&;<>`\n", *at) || g_str_has_prefix(at, "$("))
            return at;
    }
    return NULL;
}

char **command_split(const char *command, const char *shell_switch, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(command));
    const char *syntax = find_shell_syntax(trimmed);
    size_t name_length = strspn(trimmed, NAME_CHARACTERS);
    char **arguments = NULL;
    g_autoptr(GError) problem = NULL;

    if (!*trimmed)
        fail(error, ERROR_INPUT, "the command is empty");
    else if (syntax && *syntax == '\n')
        fail(error, ERROR_INPUT, "a command of several lines needs a shell: add %s", shell_switch);
    else if (syntax)
        fail(error, ERROR_INPUT, "'%.*s' needs a shell: add %s, or quote it to pass it as an argument",
             (int)MAX(strspn(syntax, "|&<>$("), 1), syntax, shell_switch);
    else if (name_length && trimmed[name_length] == '=')
        fail(error, ERROR_INPUT, "setting %.*s in front of a command needs a shell: use env, or add %s",
             (int)name_length, trimmed, shell_switch);
    else if (!g_shell_parse_argv(trimmed, NULL, &arguments, &problem))
        fail(error, ERROR_INPUT, "cannot split the command: %s", problem->message);
    return arguments;
}

static void append_word(GString *text, const char *word)
{
    bool plain = *word && !word[strspn(word, PLAIN_CHARACTERS)];
    g_autofree char *quoted = plain ? NULL : g_shell_quote(word);
    g_string_append(text, plain ? word : quoted);
}

char *command_join(char **arguments)
{
    GString *text = g_string_new(NULL);
    for (char **argument = arguments; *argument; argument++) {
        if (argument != arguments)
            g_string_append_c(text, ' ');
        append_word(text, *argument);
    }
    return g_string_free(text, FALSE);
}

static void append_value(GString *text, const char *value, char quote)
{
    if (!quote) {
        g_auto(GStrv) words = g_strsplit_set(value, BLANKS, -1);
        for (char **word = words; *word; word++) {
            if (word != words)
                g_string_append_c(text, ' ');
            if (**word)
                append_word(text, *word);
        }
        return;
    }
    for (; *value; value++) {
        if (quote == '\'' && *value == '\'')
            g_string_append(text, "'\\'");
        else if (quote == '"' && strchr("\\\"$`", *value))
            g_string_append_c(text, '\\');
        g_string_append_c(text, *value);
    }
}

static char *placeholder_name(const char *text)
{
    if (text[0] != '$' || text[1] != '{')
        return NULL;
    size_t length = strspn(text + 2, NAME_CHARACTERS "-");
    return length && text[2 + length] == '}' ? g_strndup(text + 2, length) : NULL;
}

static void fail_unknown_parameter(const char *name, GTree *params, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    fields_foreach (node, params)
        g_ptr_array_add(known, (char *)field_key(node));
    g_ptr_array_add(known, NULL);
    fail_unknown(error, "parameter", name, (const char *const *)known->pdata);
}

char *params_expand(const char *text, GTree *params, enum expansion expansion, GError **error)
{
    g_autoptr(GString) expanded = g_string_new(NULL);
    char quote = 0;
    while (*text) {
        g_autofree char *name = g_tree_nnodes(params) ? placeholder_name(text) : NULL;
        const char *value = name ? fields_get(params, name) : NULL;
        size_t length = value ? strlen(name) + strlen("${}") : expansion == EXPAND_TEXT ? 1 : step_over(text, &quote);
        if (name && !value && expansion != EXPAND_SCRIPT && !g_str_equal(name, PORT_NAME)) {
            fail_unknown_parameter(name, params, error);
            return NULL;
        }

        if (!value)
            g_string_append_len(expanded, text, length);
        else if (expansion == EXPAND_TEXT)
            g_string_append(expanded, value);
        else
            append_value(expanded, value, quote);
        text += length;

        if (expanded->len > MAX_EXPANDED_BYTES) {
            fail(error, ERROR_INPUT, "this text is longer than the limit of %d KiB", MAX_EXPANDED_BYTES >> 10);
            return NULL;
        }
    }
    return g_string_free(g_steal_pointer(&expanded), FALSE);
}

bool variables_set(GTree *variables, const char *name, const char *value, GError **error)
{
    if (!*name || strpbrk(name, "=" BLANKS))
        return fail(error, ERROR_INPUT, "'%s' is not the name of a variable", name);
    fields_set(variables, name, value ? value : g_getenv(name));
    return true;
}
