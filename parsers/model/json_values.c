#include "parsers/model/json_values.h"

#include "parsers/model/text_file.h"

#include <math.h>

#define LARGEST_EXACT_INTEGER 0x1p53

json_t *json_parse(const char *name, const char *text, size_t length, size_t flags, GError **error)
{
    json_error_t problem;
    json_t *root = json_loadb(text, length, flags, &problem);
    if (!root)
        fail(error, ERROR_INPUT, "%s:%d:%d: not valid JSON: %s", name, problem.line, problem.column, problem.text);
    return root;
}

json_t *json_read_file(const char *path, GError **error)
{
    size_t length;
    g_autofree char *text = text_file_read(path, MAX_RESULT_BYTES, &length, error);
    return text ? json_parse(path, text, length, JSON_REJECT_DUPLICATES, error) : NULL;
}

bool json_check_format(json_t *root, GError **error)
{
    json_int_t format = json_integer_value(json_object_get(root, "format"));
    if (format < 1)
        return fail(error, ERROR_INPUT, "not a benchgrind file: it has no \"format\" number");
    if (format > FORMAT_VERSION)
        return fail(error, ERROR_INPUT, "format %lld is newer than format %d, which this benchgrind reads; upgrade it",
                    format, FORMAT_VERSION);
    return true;
}

static int append_chunk(const char *chunk, size_t size, void *text)
{
    g_string_append_len(text, chunk, size);
    return 0;
}

char *json_to_text(const json_t *root, bool indented)
{
    GString *text = g_string_new(NULL);
    json_dump_callback(root, append_chunk, text, JSON_NUMBERS | (indented ? JSON_INDENT(2) : JSON_COMPACT));
    g_string_append_c(text, '\n');
    return g_string_free(text, FALSE);
}

json_t *json_from_text(const char *text)
{
    if (!text)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *json_from_texts(const GPtrArray *texts)
{
    json_t *array = json_array();
    array_foreach (const char *text, texts)
        json_array_append_new(array, json_from_text(text));
    return array;
}

json_t *json_from_number(double number)
{
    if (fabs(number) < LARGEST_EXACT_INTEGER && fabs(number - round(number)) <= 5e-15 * fabs(number))
        return json_integer(llround(number));
    return json_real(number);
}

json_t *json_from_fields(GTree *fields)
{
    if (!g_tree_nnodes(fields))
        return NULL;
    json_t *object = json_object();
    fields_foreach (node, fields)
        json_object_set_new(object, field_key(node), json_from_text(field_value(node)));
    return object;
}

void json_put(json_t *object, const char *key, json_t *value)
{
    bool empty =
        (json_is_array(value) && !json_array_size(value)) || (json_is_object(value) && !json_object_size(value));
    if (value && !empty)
        json_object_set_new(object, key, value);
    else
        json_decref(value);
}

bool json_to_fields(json_t *object, const char *key, GTree *fields, GError **error)
{
    if (object && !json_is_object(object))
        return fail(error, ERROR_INPUT, "\"%s\" must be an object", key);
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        if (!json_is_string(value))
            return fail(error, ERROR_INPUT, "\"%s\" in \"%s\" must be a string", name, key);
        fields_set(fields, name, json_string_value(value));
    }
    return true;
}
