#include "parsers/trailers.h"

#include "parsers/message.h"
#include "parsers/model/quantity.h"
#include "parsers/model/thresholds.h"

#include <math.h>
#include <string.h>

#define KEY "Benchmark-Accept"
#define INDENTATION " \t*-"

static void trailer_free(void *data)
{
    struct trailer *trailer = data;
    g_free(trailer->glob);
    g_free(trailer->metric);
    g_free(trailer);
}

/* What follows the colon; NULL if @line is no trailer of ours. */
static const char *value_of(const char *line)
{
    line += strspn(line, INDENTATION);
    if (g_ascii_strncasecmp(line, KEY, strlen(KEY)))
        return NULL;
    line += strlen(KEY);
    line += strspn(line, " \t");
    return *line == ':' ? line + 1 + strspn(line + 1, " \t") : NULL;
}

static bool is_bound(const char *word)
{
    return *word && strchr("+-.0123456789", *word);
}

/* A trailer names metrics just as a threshold does. */
static bool read_metric(const char *word, struct trailer *trailer, GError **error)
{
    g_autoptr(GTree) named = fields_new();
    if (!thresholds_set(named, word, "off", error))
        return false;
    trailer->metric = g_strdup(field_key(g_tree_node_first(named)));
    return true;
}

static bool read_bound(char **words, struct trailer *trailer, GError **error)
{
    g_autofree char *text = g_strjoinv(" ", words);
    if (!is_bound(text))
        return fail(error, ERROR_INPUT, "expected a bound such as +5%%, not '%s'", text);
    if (!percent_parse(text + (*text == '+' || *text == '-'), &trailer->bound, error))
        return false;
    if (!strchr(text, '%'))
        return fail(error, ERROR_INPUT, "a limit needs its %%, as in '%s%%'", text);
    if (*text == '-')
        trailer->bound = -trailer->bound;
    return true;
}

static bool read_value(const char *value, struct trailer *trailer, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(value, NULL, &words, NULL) || !*words[0])
        return fail(error, ERROR_INPUT, "expected GLOB [METRIC] [+N%%], with every quote closed");
    char **word = words;
    trailer->glob = g_strdup(*word++);
    trailer->bound = INFINITY;
    if (*word && !is_bound(*word) && !read_metric(*word++, trailer, error))
        return false;
    return !*word || read_bound(word, trailer, error);
}

/* As opposed to a blank line, a rule, a comment or a trailer of any kind. */
static bool is_prose(const char *line)
{
    line += strspn(line, INDENTATION);
    size_t token = strspn(line, G_CSET_A_2_Z G_CSET_a_2_z "-");
    bool is_trailer = value_of(line) || (line[token] == ':' && line[token + 1]);
    return *line && *line != '#' && !is_trailer && !g_str_has_prefix(line, "(cherry picked");
}

/*
 * Whether the body's prose presents @lines[@index] as an example: it is indented under that prose, or the prose leads
 * up to it and goes on after it. The first line is the subject.
 */
static bool is_example(char **lines, size_t index)
{
    size_t before = index, after = index;
    while (before && !is_prose(lines[before]))
        before--;
    while (lines[after] && !is_prose(lines[after]))
        after++;
    if (!before)
        return false;
    size_t margin = strspn(lines[before], INDENTATION);
    bool led_up_to = g_str_has_suffix(lines[before], ":") || (before == index - 1 && after == index + 1);
    return strspn(lines[index], " \t") > margin || (led_up_to && lines[after]);
}

static void read_part(const char *text, GPtrArray *trailers, GPtrArray *problems)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        g_strchomp(*line);
    const char *closer = NULL;
    for (size_t i = 0; lines[i]; i++) {
        bool fenced = message_line_is_fenced(lines[i], &closer);
        const char *value = value_of(lines[i]);
        if (!value)
            continue;
        struct trailer *trailer = g_new0(struct trailer, 1);
        g_autoptr(GError) error = NULL;
        if (fenced || is_example(lines, i)) {
            fail(&error, ERROR_INPUT, "it reads as an example; end the message with it, not indented");
        } else if (read_value(value, trailer, &error)) {
            g_ptr_array_add(trailers, trailer);
            continue;
        }
        trailer_free(trailer);
        if (problems)
            g_ptr_array_add(problems, g_strdup_printf("'" KEY ": %s' accepts nothing: %s", value, error->message));
    }
}

GPtrArray *trailers_parse(const char *message, GPtrArray *problems)
{
    GPtrArray *trailers = g_ptr_array_new_with_free_func(trailer_free);
    g_autoptr(GArray) parts = message_parts(message);
    items_foreach (const struct message_part, part, parts) {
        g_autofree char *text = g_strndup(message + part->start, part->length);
        read_part(text, trailers, problems);
    }
    return trailers;
}
