/* What every JSON file of ours shares. Encoders return a new reference. */
#pragma once

#include "parsers/model/error.h"
#include "parsers/model/fields.h"

#include <jansson.h>

#define FORMAT_VERSION 1
#define MAX_RESULT_BYTES (1 << 30)
#define JSON_NUMBERS JSON_REAL_PRECISION(15)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Errors carry the file, line and column. */
json_t *json_parse(const char *name, const char *text, size_t length, size_t flags, GError **error);
json_t *json_read_file(const char *path, GError **error);

/* Checks the "format" key; a file from a later release gets a message that says so. */
bool json_check_format(json_t *root, GError **error);

/* Indented text with a final newline, or one line. */
char *json_to_text(const json_t *root, bool indented);

/* Bytes that are not UTF-8 become U+FFFD. NULL gives NULL, which json_pack's "o*" leaves out. */
json_t *json_from_text(const char *text);

/* A list of @texts (char *). */
json_t *json_from_texts(const GPtrArray *texts);

/* Numbers that are whole to the 15 digits that we write have no fraction. */
json_t *json_from_number(double number);

/* NULL for empty @fields. */
json_t *json_from_fields(GTree *fields);

/* Takes over @value, and leaves the key out if that is NULL or an empty container. */
void json_put(json_t *object, const char *key, json_t *value);

/* Adds the members of @object, which may be NULL, to @fields. @key is for the message. */
bool json_to_fields(json_t *object, const char *key, GTree *fields, GError **error);
