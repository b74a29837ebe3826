#include "parsers/import/values.h"

#include <math.h>
#include <string.h>

#define MAX_LINE_BYTES (64 << 10)

static void remove_colours(char *line)
{
    char *kept = strchr(line, '\x1B');
    for (const char *at = kept; at;) {
        const char *end = at[0] == '\x1B' && at[1] == '[' ? at + 2 + strspn(at + 2, "0123456789;") : NULL;
        if (end && g_ascii_isalpha(*end))
            at = end + 1;
        else if (!(*kept++ = *at++))
            return;
    }
}

char **lines_split(char *text)
{
    GPtrArray *lines = g_ptr_array_new();
    for (char *at = text; (at = strchr(at, '\r')); at++)
        if (at[1] != '\n')
            *at = '\n';
    for (char *line; (line = strsep(&text, "\n"));) {
        /* No measurement's line of text is this long, but a program's own output may be. */
        if (*line != '{' && strlen(line) > MAX_LINE_BYTES)
            line[0] = 0;
        line[strcspn(line, "\r")] = 0;
        remove_colours(line);
        g_ptr_array_add(lines, line);
    }
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}

bool lines_hold(char **lines, const char *text)
{
    while (*lines && !strstr(*lines, text))
        lines++;
    return *lines;
}

json_t *json_lines(char **lines, const char *mark, GError **error)
{
    g_autoptr(json_t) objects = json_array();
    for (size_t i = 0; lines[i]; i++) {
        json_error_t fault;
        if (lines[i][strspn(lines[i], " \t")] == '{' && strstr(lines[i], mark) &&
            json_array_append_new(objects, json_loads(lines[i], JSON_DECODE_INT_AS_REAL, &fault))) {
            fail(error, ERROR_INPUT, "%zu:%d: %s", i + 1, fault.column, fault.text);
            return NULL;
        }
    }
    return g_steal_pointer(&objects);
}

const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

double number_of(json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool number_in(const char *text, double *number)
{
    char *end;
    *number = g_ascii_strtod(text, &end);
    return end > text && !*end;
}

double nanoseconds_in(const char *unit)
{
    static const struct {
        const char *name;
        double nanoseconds;
    } units[] = {{"ps", 1e-3}, {"ns", 1},   {"us", 1e3},   {"µs", 1e3},    {"μs", 1e3},     {"ms", 1e6},
                 {"s", 1e9},   {"m", 6e10}, {"min", 6e10}, {"hr", 3.6e12}, {"day", 8.64e13}};
    for (size_t i = 0; unit && i < G_N_ELEMENTS(units); i++)
        if (!g_ascii_strcasecmp(unit, units[i].name))
            return units[i].nanoseconds;
    return NAN;
}
