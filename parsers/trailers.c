#include "parsers/trailers.h"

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
static char *value_of(char *line)
{
    line += strspn(line, INDENTATION);
    if (g_ascii_strncasecmp(line, KEY, strlen(KEY)))
        return NULL;
    line += strlen(KEY);
    line += strspn(line, " \t");
    return *line == ':' ? g_strstrip(line + 1) : NULL;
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

GPtrArray *trailers_parse(const char *message, GPtrArray *problems)
{
    GPtrArray *trailers = g_ptr_array_new_with_free_func(trailer_free);
    g_autofree char *copy = g_strdup(message);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        const char *value = value_of(line);
        if (!value)
            continue;
        struct trailer *trailer = g_new0(struct trailer, 1);
        g_autoptr(GError) error = NULL;
        if (read_value(value, trailer, &error)) {
            g_ptr_array_add(trailers, trailer);
            continue;
        }
        trailer_free(trailer);
        if (problems)
            g_ptr_array_add(problems, g_strdup_printf("'" KEY ": %s' accepts nothing: %s", value, error->message));
    }
    return trailers;
}
