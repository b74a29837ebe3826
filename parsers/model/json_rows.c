#include "parsers/model/json_rows.h"

#include <string.h>

#define ROWS_KEY "\"benchmarks\""
#define DEEPEST_ROWS 3 /* a side's list within a comparison */

/* The place of the quote that ends the string at @at, or the last place. */
static size_t end_of_string(const char *text, size_t length, size_t at)
{
    while (++at < length && text[at] != '"')
        at += text[at] == '\\';
    return MIN(at, length - 1);
}

/* Copies @text to @outline with "[N]" for each row, which becomes item N of @held: [its first line, its text]. */
static void hold_rows(const char *text, size_t length, GString *outline, json_t *held)
{
    size_t copied = 0, start = 0;
    int depth = 0, rows_depth = 0, line = 1, first_line = 0;
    bool after_key = false;
    for (size_t at = 0; at < length; at++) {
        char byte = text[at];
        line += byte == '\n';
        if (byte == '"') {
            after_key = !rows_depth && length - at > strlen(ROWS_KEY) && !memcmp(text + at, ROWS_KEY, strlen(ROWS_KEY));
            at = end_of_string(text, length, at);
        } else if (byte == '[' || byte == '{') {
            if (rows_depth && depth == rows_depth) {
                start = at;
                first_line = line;
            }
            if (++depth <= DEEPEST_ROWS && after_key && byte == '[')
                rows_depth = depth;
            after_key = false;
        } else if ((byte == ']' || byte == '}') && --depth < rows_depth) {
            rows_depth = 0;
        } else if ((byte == ']' || byte == '}') && rows_depth && depth == rows_depth) {
            g_string_append_len(outline, text + copied, (gssize)(start - copied));
            g_string_append_printf(outline, "[%zu]", json_array_size(held));
            json_array_append_new(held,
                                  json_pack("[io]", first_line, json_stringn_nocheck(text + start, at + 1 - start)));
            copied = at + 1;
        }
    }
    g_string_append_len(outline, text + copied, (gssize)(length - copied));
}

static void put_back(json_t *object, json_t *held)
{
    json_t *rows = json_object_get(object, "benchmarks"), *row;
    size_t i;
    json_array_foreach (rows, i, row)
        if (json_is_array(row))
            json_array_set(rows, i, json_array_get(held, json_integer_value(json_array_get(row, 0))));
}

json_t *json_parse_sparingly(const char *name, const char *text, size_t length, GError **error)
{
    g_autoptr(GString) outline = g_string_new(NULL);
    g_autoptr(json_t) held = json_array();
    hold_rows(text, length, outline, held);
    g_autoptr(json_t) root = json_loadb(outline->str, outline->len, JSON_REJECT_DUPLICATES, NULL);
    if (!json_object_get(root, "format"))
        return json_parse(name, text, length, JSON_REJECT_DUPLICATES, error);
    put_back(root, held);
    put_back(json_object_get(root, "old"), held);
    put_back(json_object_get(root, "new"), held);
    return g_steal_pointer(&root);
}

json_t *json_take_row(json_t *rows, size_t index, GError **error)
{
    json_t *row = json_array_get(rows, index);
    const char *text;
    size_t length;
    int line;
    if (!json_is_array(row) || json_unpack(row, "[is%!]", &line, &text, &length))
        return json_incref(row);
    json_error_t problem;
    json_t *parsed = json_loadb(text, length, JSON_REJECT_DUPLICATES, &problem);
    if (!parsed)
        fail(error, ERROR_INPUT, "line %d: not valid JSON: %s", line + problem.line - 1, problem.text);
    json_array_set_new(rows, index, json_null());
    return parsed;
}
